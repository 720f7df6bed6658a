"""Class ids that disagree with the text stored beside them."""

from __future__ import annotations

import os
import re
import statistics
from collections import Counter, defaultdict
from typing import Iterator, Mapping, NamedTuple

import numpy as np

from tf1pipe.errors import counted, holding_warnings, without_credentials
from tf1pipe.files.text import to_text
from tf1pipe.formats.example.features import Example
from tf1pipe.schema.decode.decoder import Label
from tf1pipe.schema.label_maps import LabelMap
from tf1pipe.schema.model import Schema
from tf1pipe.tools.show.sightings import Sightings

MOST_CLASSES = 25_000  # ImageNet-21k fits
_LEAST_REPEATS = 3  # on average, of texts that name classes


class Naming(NamedTuple):
    """An id with its text, in a file that goes by the label map at ``map_path``, if by any."""

    id: int
    text: str
    map_path: str | None


class ClassTexts:
    """Collects the ids and texts of the records. A label map, or else the majority, then says which are wrong."""

    def __init__(self, schema: Schema, maps: Mapping[str, LabelMap]) -> None:
        """``maps`` has the label map of each record file that has one."""
        self._key, self._maps = schema.label_text, maps
        self.records: dict[Naming, Sightings] = {}
        self._uses: Counter[tuple[int, str]] = Counter()

    def namings(self, path: str, example: Example, label: Label) -> list[Naming]:
        """One for each label, or none if the record has no text for each. A text may be empty."""
        ids, texts = np.ravel(np.asarray(label)), example.features.get(self._key or "")
        if ids.dtype.kind not in "iu" or not isinstance(texts, list) or len(texts) != len(ids):
            return []
        map_path = self._maps[path].path if path in self._maps else None
        return [Naming(id_, to_text(text), map_path) for id_, text in zip(ids.tolist(), texts)]

    def add(self, path: str, example: Example, label: Label, number: int) -> None:
        for naming, uses in Counter(self.namings(path, example, label)).items():
            if naming.text and (naming in self.records or len(self.records) < MOST_CLASSES):
                self.records.setdefault(naming, Sightings()).add(number)
                self._uses[naming.id, naming.text] += uses

    def disagreements(self) -> dict[Naming, str]:
        """A sentence on each naming that is contradicted."""
        votes = _Votes(self._uses)
        maps = {found.path: found for found in self._maps.values()}
        stated = {path: _Stated(found, votes) for path, found in maps.items()}
        found = {}
        for naming in self.records:
            known = None if naming.map_path is None else stated[naming.map_path]
            objection = known.objection(naming) if known and known.covers(naming) else votes.objection(naming)
            if objection:
                found[naming] = f"class id {naming.id} has the text {naming.text!r}, but {objection}."
        return found


class _Votes:
    """What the records say among themselves."""

    def __init__(self, uses: Counter[tuple[int, str]]) -> None:
        self._uses = uses
        self.texts: dict[int, list[str]] = defaultdict(list)  # the most used first
        self._ids: dict[str, list[int]] = defaultdict(list)
        self._totals: Counter[int] = Counter()
        for (id_, text), count in uses.most_common():
            self.texts[id_].append(text)
            self._ids[text].append(id_)
            self._totals[id_] += count
        self._usual_total = statistics.median_high(self._totals.values() or [0])

    def objection(self, naming: Naming) -> str | None:
        id_, text, _ = naming
        uses = self._uses[id_, text]
        for rival in self.texts[id_][:2] if self._has_class_names(id_) else ():
            if _plain(rival) != _plain(text) and self._uses[id_, rival] >= uses:
                return f"it is {rival!r} {counted(self._uses[id_, rival], 'time')} elsewhere"
        # Two classes may share a name, as ImageNet's two cranes do. A stray id is rarer than a class is.
        usual = self._ids[text][0]
        if 3 * uses <= min(self._uses[usual, text], self._usual_total):
            return f"that text has the id {usual} {counted(self._uses[usual, text], 'time')} elsewhere"
        return None

    def _has_class_names(self, id_: int) -> bool:
        """Texts that seldom repeat describe the single object, as a number plate's does."""
        texts, total = self.texts[id_], self._totals[id_]
        return 2 * self._uses[id_, texts[0]] >= total or total >= _LEAST_REPEATS * len(texts)


class _Stated:
    """What a label map says."""

    def __init__(self, found: LabelMap, votes: _Votes) -> None:
        usual = {id_: texts[0] for id_, texts in votes.texts.items()}
        with holding_warnings():  # inference has given them
            self._names = found.settle(set(usual), usual).names
        self._where = os.path.basename(without_credentials(found.path))
        self._ids: dict[str, list[int]] = defaultdict(list)
        for id_, name in self._pairs(found):
            self._ids[_plain(name)].append(id_)
        # A map of synsets says nothing about texts in English.
        self._has_same_words = any(_plain(text) in self._ids for text in usual.values())

    def _pairs(self, found: LabelMap) -> Iterator[tuple[int, str]]:
        yield from self._names.items()
        if found.has_ids and found.names == self._names:
            yield from found.pairs  # a class's other names

    def covers(self, naming: Naming) -> bool:
        return _plain(naming.text) in self._ids or (self._has_same_words and naming.id in self._names)

    def objection(self, naming: Naming) -> str | None:
        ids = self._ids.get(_plain(naming.text), [])
        if naming.id in ids:
            return None
        if naming.id in self._names:
            return f"{self._where} calls it {self._names[naming.id]!r}"
        return f"{self._where} gives that text the id {ids[0]}"


def _plain(name: str) -> str:
    """``Traffic light`` and ``traffic_light`` are one name."""
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()
