"""What the manifest beside a list adds: which records were dumped at all, and from where."""

from __future__ import annotations

import os
import re
from typing import Sequence

from tf1pipe.errors import DataError, Place, warn, without_credentials
from tf1pipe.files.sources import Source
from tf1pipe.formats.example.features import Example
from tf1pipe.formats.example.json_values import Json, small_features
from tf1pipe.tools.dump.lists import read_manifest
from tf1pipe.tools.dump.names import MANIFEST, UNFINISHED

_REMEDY = (
    "Pass the files that were dumped, in the same order and with the same flags for the label. To go by the numbers "
    "alone, copy the list to another folder. Nothing was written."
)


def manifest_beside(list_path: str) -> str:
    return os.path.join(os.path.dirname(list_path), MANIFEST)


class Origin:
    """Read in step with the records."""

    def __init__(self, list_path: str, sources: Sequence[Source]) -> None:
        folder = os.path.dirname(list_path)
        self._place = Place(manifest_beside(list_path))
        self._entries = (entry for _, entry in read_manifest(folder))
        self._next = next(self._entries, None)
        self._paths = [without_credentials(source.path) for source in sources]
        self._paired: set[tuple[str, str]] = set()
        self._has_warned = False
        self.is_known = self._next is not None
        self.is_unfinished = self.is_known and os.path.exists(os.path.join(folder, UNFINISHED))

    def entry_of(self, position: int) -> Json | None:
        """None for a record that was not dumped."""
        entry = self._next
        if entry is None or entry["number"] != position + 1:
            return None
        self._next = next(self._entries, None)
        return entry

    def check_place(self, entry: Json, place: Place) -> None:
        dumped = Place(str(entry.get("source")), entry.get("index"), entry.get("offset"))
        if dumped[1:] != place[1:] or not self._may_be_one_file(dumped.path, without_credentials(place.path)):
            raise self.mismatch(entry, f"was {dumped}, and would now be {place}")

    def check_content(self, entry: Json, example: Example, label: object) -> None:
        """``label`` is as a manifest has it."""
        stored = entry.get("features", {})
        found = small_features({key: example.features[key] for key in stored if key in example.features})
        for key in stored:
            if found.get(key) != stored[key]:
                raise self.mismatch(entry, f"had {key!r} = {stored[key]!r:.60}, and now has {found.get(key)!r:.60}")
        was = entry.get("label")
        is_array = isinstance(was, str) and was.endswith(".label.npy")
        if label != (None if is_array else was):
            raise self.mismatch(entry, f"had the label {was!r:.60}, and now has {label!r:.60}")

    def check_end(self, records: int) -> None:
        if self._next is not None:
            raise self.mismatch(self._next, f"is past the end of these files, whose last record is {records}")

    def mismatch(self, entry: Json, difference: str) -> DataError:
        cause = f"this dump is not of these records: its record {entry['number']} {difference}."
        return DataError(cause, _REMEDY, self._place)

    def _may_be_one_file(self, dumped: str, given: str) -> bool:
        """Files get moved and renamed, so a name counts against a file only if another one's fits better."""
        if (dumped, given) in self._paired:
            return True
        self._paired.add((dumped, given))
        likeness = _likeness(dumped, given)
        if dumped != given and any(_likeness(dumped, other) > likeness for other in self._paths):
            return False
        if not likeness and not self._has_warned:
            self._has_warned = True
            warn(f"{self._place}: the dump was of {Place(dumped)}. {Place(given)} is taken to be that file, renamed.")
        return True


def _likeness(one: str, other: str) -> int:
    """How many parts of two paths are the same, from the end."""
    return len(os.path.commonprefix([re.split(r"[/\\]", path)[::-1] for path in (one, other)]))
