"""What a dump's manifest adds to its ``labels.txt``."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from tf1pipe.errors import Place, warn


def dumped_class_names(list_path: str) -> dict[int, str]:
    """The class names that the dumped records had. Also says so if they had more than a list can carry."""
    path = os.path.join(os.path.dirname(list_path), "manifest.jsonl")
    names: dict[int, str] = {}
    has_more = False
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError), open(path, "rb") as file:
        for entry in map(json.loads, file):
            labels = entry["label"] if isinstance(entry["label"], list) else [entry["label"]]
            pairs = zip(labels, entry.get("label_names", ()))
            names.update({label: name for label, name in pairs if isinstance(label, int) and name != str(label)})
            has_more = has_more or "boxes" in entry or "other_files" in entry
    if has_more:
        warn(f"{Place(list_path)} holds one picture a record. Boxes, masks and further pictures stay behind.")
    return names
