"""Which name goes with which label, in each file."""

from __future__ import annotations

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place, holding_warnings, warn
from tf1pipe.files.limits import Limits
from tf1pipe.files.sources import Source
from tf1pipe.files.text import to_text
from tf1pipe.formats.example.features import Example
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.infer import keys
from tf1pipe.schema.infer.sampling import RECORDS, Sample, take_sample
from tf1pipe.schema.label_maps import ClassNames, LabelMap, given_label_map, own_sidecar, read_label_map
from tf1pipe.schema.label_maps.nearby import Candidate, Search
from tf1pipe.schema.model import Schema
from tf1pipe.schema.overrides import NamesOrPath, Overrides

_SECOND_LOOK = 4096  # records, when the first sample does not show how to read a list


class _Seen(NamedTuple):
    ids: set[int]
    texts: dict[int, str]  # the names that the records themselves give
    is_consistent: bool  # every label has its text, and always the same


class _Named(NamedTuple):
    sources: Sequence[Source]
    names: dict[int, str]
    reason: str


def find_class_names(
    sources: Sequence[Source], limits: Limits, sample: Sample, schema: Schema, label_map: NamesOrPath | None
) -> tuple[dict[int, str], str]:
    """The names by id, and where they come from. Unless they were given, they are :class:`ClassNames`."""
    field = schema.label or schema.masks
    if isinstance(label_map, Mapping):
        return {int(id_): str(name) for id_, name in label_map.items()}, "as given"
    if field is None or field.encoding == "text":
        return {}, ""
    is_object_detection = keys.is_per_object(field.key) and field.key.startswith("image/")
    is_inception = "image/colorspace" in sample.all_keys()
    naming = _Naming(schema, limits, usual_first=1 if is_object_detection or is_inception else 0)
    seen = _seen(sample.examples, schema)
    if label_map is not None:
        return naming.as_given(sources, seen, given_label_map(label_map, field.key))
    groups = _groups(sources, field.key, each_apart=bool(schema.label_text) and not seen.is_consistent)
    if len(groups) == 1:
        return _combined([naming.of_group(*groups[0], seen)])
    return _combined([naming.of_group(group, found, None) for group, found in groups])


def label_maps_of(sources: Sequence[Source], schema: Schema, given: Overrides) -> dict[str, LabelMap]:
    """The names that are stated for each file. The schema's own are mixed with the texts of sampled records."""
    key = schema.label.key if schema.label else "label"
    with holding_warnings():  # inference has given them
        if isinstance(given.label_map, Mapping) or (given.label_map is None and given.schema):
            found = LabelMap.of_pairs(schema.class_names.items())._replace(path="the schema")
        elif given.label_map is not None:
            found = given_label_map(given.label_map, key)
        else:
            return {one.path: near for group, near in _groups(sources, key, False) if near for one in group}
    return {source.path: found for source in sources}


def schema_of_file(schema: Schema, path: str) -> Schema:
    """The schema with the class names of one of its files."""
    own = names_by_file(schema).get(path)
    return schema if own is None else replace(schema, class_names=own)


def names_by_file(schema: Schema) -> Mapping[str, Mapping[int, str]]:
    """Each file's names, or nothing if all have the same."""
    return schema.class_names.by_file if isinstance(schema.class_names, ClassNames) else {}


def has_class_names(schema: Schema) -> bool:
    """Whether any file has names, even if no name holds for all."""
    return bool(schema.class_names or names_by_file(schema))


def with_names_of(sources: Sequence[Source], limits: Limits, schema: Schema) -> Schema:
    """The schema for other files. Their own names replace those that were found, but not those that were given."""
    if not isinstance(schema.class_names, ClassNames):
        return schema
    try:
        sample = take_sample(sources, limits)
    except DataError:  # the reader reports it when it gets there
        return schema
    found = replace(schema, class_names=find_class_names(sources, limits, sample, schema, None)[0])
    return found if has_class_names(found) else schema


class _Naming(NamedTuple):
    schema: Schema
    limits: Limits
    usual_first: int  # the first id of a plain list, where the labels do not show it

    def as_given(self, sources: Sequence[Source], seen: _Seen, found: LabelMap) -> tuple[dict[int, str], str]:
        seen = self._enough(sources, seen, found)
        names, note, _ = found.settle(seen.ids, seen.texts, self.usual_first)
        ids = {name: id_ for id_, name in names.items()}
        moved = [(id_, text) for id_, text in seen.texts.items() if text in ids and names.get(id_) != text]
        for id_, text in moved[:1]:
            warn(
                f"{Place(found.path)} gives {text!r} the id {ids[text]}, but the records store {id_}, which they keep."
            )
        return {**seen.texts, **names}, f"from {Place(found.path)}{note}"

    def of_group(self, sources: Sequence[Source], found: LabelMap | None, seen: _Seen | None) -> _Named:
        if seen is None:
            needs_records = self.schema.label_text or (found and (found.rival or not found.has_ids))
            seen = self._look(sources) if needs_records else _Seen(set(), {}, True)
            # Files that use two names which a map gives to one id do not disagree.
            known = set(found.pairs) if found and found.has_ids else set()
            seen = seen._replace(texts=dict(seen.texts.items() - known))
        if found is None:
            return _Named(sources, seen.texts, f"from {self.schema.label_text!r}" if seen.texts else "")
        seen = self._enough(sources, seen, found)
        names, note, _ = found.settle(seen.ids, seen.texts, self.usual_first)
        if seen.ids and not seen.ids & names.keys() and found.path != own_sidecar(sources[0].path):
            return _Named(sources, seen.texts, f"not from {Place(found.path)}, which names none of the sampled labels")
        return _Named(sources, {**names, **seen.texts}, f"from {Place(found.path)}{note}")

    def _enough(self, sources: Sequence[Source], seen: _Seen, found: LabelMap) -> _Seen:
        if not seen.ids or seen.texts or not found.is_open(seen.ids):
            return seen
        return seen._replace(ids=seen.ids | self._look(sources, _SECOND_LOOK).ids)

    def _look(self, sources: Sequence[Source], records: int = RECORDS) -> _Seen:
        examples: list[Example] = []
        with suppress(DataError):  # the reader reports it when it gets there
            examples = take_sample(sources, self.limits, records).examples
        return _seen(examples, self.schema)


def _groups(sources: Sequence[Source], key: str, each_apart: bool) -> list[tuple[list[Source], LabelMap | None]]:
    """The sources that get their names from the same file, or from none, with that file."""
    search, maps = Search(key), _Maps(key)
    chosen: dict[str, LabelMap | None] = {}
    groups: dict[str, tuple[list[Source], LabelMap | None]] = {}
    for source in sources:
        shard_set = own_sidecar(source.path)
        if shard_set not in chosen:
            chosen[shard_set] = maps.likeliest(search.beside(source.path))
        found = chosen[shard_set]
        group = shard_set if each_apart else found.path if found else ""
        groups.setdefault(group, ([], found))[0].append(source)
    return list(groups.values())


class _Maps:
    """Reads each file once, so that it is warned of once."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._read: dict[str, LabelMap | None] = {}

    def likeliest(self, candidates: list[Candidate]) -> LabelMap | None:
        for at, candidate in enumerate(candidates):
            found = self._get(candidate.path)
            if found is None:
                continue
            rivals = [
                self._get(one.path) for one in candidates[at + 1 :] if one.has_any_stem and candidate.has_any_stem
            ]
            rival = next((one for one in rivals if one and _disputed([found.names, one.names])), None)
            if rival is None:
                return found
            warn(f"{Place(found.path)} and {Place(rival.path)} name the classes differently. Choose with --label-map.")
            return None
        return None

    def _get(self, path: str) -> LabelMap | None:
        if path not in self._read:
            try:
                self._read[path] = read_label_map(path, self._key)
            except (DataError, OSError) as error:
                self._read[path] = None
                warn(f"{error} The labels are left without these names.")
        return self._read[path]


def _combined(groups: list[_Named]) -> tuple[dict[int, str], str]:
    reasons = list(dict.fromkeys(group.reason for group in groups if group.reason))
    reason = "; ".join(reasons[:3]) + ("; ..." if len(reasons) > 3 else "")
    if all(group.names == groups[0].names for group in groups):
        return ClassNames(groups[0].names), reason
    disputed = _disputed([group.names for group in groups])
    names = ClassNames(pair for group in groups for pair in group.names.items() if pair[0] not in disputed)
    names.by_file = {source.path: group.names for group in groups for source in group.sources}
    for id_ in sorted(disputed)[:1]:
        files = {group.names[id_]: group.sources[0].path for group in groups if id_ in group.names}
        meanings = " but ".join(f"{name!r} in {Place(path)}" for name, path in list(files.items())[:2])
        warn(f"the files do not agree on their classes: label {id_} is {meanings}. Read them apart, or convert anew.")
    return names, f"each file has its own: {reason}"


def _disputed(maps: list[dict[int, str]]) -> set[int]:
    """The ids that have different names in different maps."""
    meanings = defaultdict(set)
    for names in maps:
        for id_, name in names.items():
            meanings[id_].add(name)
    return {id_ for id_, names in meanings.items() if len(names) > 1}


def _seen(examples: Sequence[Example], schema: Schema) -> _Seen:
    pairs: Counter[tuple[int, str]] = Counter()
    decoder = Decoder(schema)
    for example in examples if schema.label else []:
        try:
            label = decoder.label(example)
        except DataError:
            continue
        array = np.asarray(label)
        if array.dtype.kind in "iu" and not decoder.has_array_label(label):
            labels = array.ravel().tolist()
            stored = example.features.get(schema.label_text or "")
            names = stored if isinstance(stored, list) and len(stored) == len(labels) else [b""] * len(labels)
            pairs.update(zip(labels, map(to_text, names)))
    # The most used text comes last and stays, so that one wrong record does not rename its class.
    texts = {id_: name for id_, name in sorted(pairs, key=pairs.__getitem__) if name}
    return _Seen({id_ for id_, _ in pairs}, texts, pairs.keys() == texts.items())
