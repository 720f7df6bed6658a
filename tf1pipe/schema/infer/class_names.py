"""Which name goes with which label."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Mapping, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place, warn
from tf1pipe.files.limits import Limits
from tf1pipe.files.sources import Source
from tf1pipe.files.text import to_text
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.infer import keys
from tf1pipe.schema.infer.sampling import Sample, take_sample
from tf1pipe.schema.label_maps import LabelMap, read_label_map, sidecars
from tf1pipe.schema.model import Schema
from tf1pipe.schema.overrides import NamesOrPath

_SECOND_LOOK = 4096  # records, when the first sample does not show where the ids start


def find_class_names(
    sources: Sequence[Source], limits: Limits, sample: Sample, schema: Schema, label_map: NamesOrPath | None
) -> tuple[dict[int, str], str]:
    """The names by id, and where they come from."""
    field = schema.label or schema.masks
    if isinstance(label_map, Mapping):
        return {int(id_): str(name) for id_, name in label_map.items()}, "as given"
    if field is None or field.encoding == "text":
        return {}, ""
    ids, texts = _seen(sample, schema)
    path, found = _read_file(sources[0].path, field.key, label_map)
    if found is None:
        return texts, f"from {schema.label_text!r}" if texts else ""
    reason = f"from {Place(path)}"
    names = found.names
    if not found.has_ids:
        if ids and not texts and min(ids) > 0 and max(ids) < len(names):
            with suppress(DataError):
                ids, texts = _seen(take_sample(sources, limits, _SECOND_LOOK), schema)
        first, why = _first_id(found, ids, texts, field.key, sample)
        names, reason = {id_ + first: name for id_, name in names.items()}, f"{reason}, counted from {first} ({why})"
    if label_map is None and ids and not ids & set(names):
        return texts, f"not from {Place(path)}, which names none of the sampled labels"
    return ({**texts, **names} if label_map is not None else {**names, **texts}), reason


def _read_file(records: str, key: str, label_map: str | os.PathLike[str] | None) -> tuple[str, LabelMap | None]:
    if label_map is not None:
        path = os.fsdecode(label_map)
        found = read_label_map(path, key)
        if found is None:
            remedy = "Pass a list of names, id:name lines, a .pbtxt label map or JSON."
            raise DataError("this file holds no class names.", remedy, Place(path))
        return path, found
    for path in sidecars(records, key):
        try:
            found = read_label_map(path, key)
        except (DataError, OSError) as error:
            warn(f"{error} The labels are left without these names.")
            continue
        if found:
            return path, found
    return "", None


def _seen(sample: Sample, schema: Schema) -> tuple[set[int], dict[int, str]]:
    """The sampled ids, and the names that the records themselves give them."""
    ids: set[int] = set()
    texts: dict[int, str] = {}
    decoder = Decoder(schema)
    for example in sample.examples if schema.label else []:
        try:
            label = decoder.label(example)
        except DataError:
            continue
        array = np.asarray(label)
        if array.dtype.kind in "iu" and not decoder.has_array_label(label):
            labels = array.ravel().tolist()
            ids.update(labels)
            names = example.features.get(schema.label_text or "")
            if isinstance(names, list) and len(names) == len(labels):
                texts.update({id_: to_text(name) for id_, name in zip(labels, names) if name})
    return ids, texts


def _first_id(found: LabelMap, ids: set[int], texts: dict[int, str], key: str, sample: Sample) -> tuple[int, str]:
    agreement = [sum(found.names.get(id_ - first) == name for id_, name in texts.items()) for first in (0, 1)]
    if agreement[0] != agreement[1]:
        return agreement.index(max(agreement)), "as the records' own text shows"
    if 0 in ids:
        return 0, "label 0 occurs"
    if len(found.names) in ids:
        return 1, f"label {len(found.names)} occurs and 0 does not"
    if found.names[0].lower().strip("_") in ("background", "unlabeled", "unlabelled", "dummy"):
        return 0, "its first name is for the background"
    is_object_detection = keys.is_per_object(key) and key.startswith("image/")
    is_inception = "image/colorspace" in sample.all_keys()
    if is_object_detection or is_inception:
        return 1, "assumed, as this style of record keeps 0 for the background"
    return 0, "assumed; if not, pass a --label-map of id:name lines"
