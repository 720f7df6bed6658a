"""The labels that the records have, with their names, for a line to be understood by."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from typing import Mapping, Union

import numpy as np

from tf1pipe.errors import printable
from tf1pipe.files.text import to_text
from tf1pipe.tools.dump.names import label_folder

Value = Union[int, float, str]

_MOST_KEPT, _MOST_LISTED = 100_000, 20  # different labels


class Tally:
    """Counts each pair of a class and its text, as the records go by."""

    def __init__(self, may_be_one_hot: bool) -> None:
        self.sizes: set[int] = set()  # how many values a label has
        self.plain: Counter[tuple[Value, str]] = Counter()
        self.hot: Counter[tuple[Value, str]] = Counter()  # by the position of a label's only 1
        self._is_all_hot = may_be_one_hot

    def add(self, values: np.ndarray, texts: list[bytes], is_array: bool) -> None:
        self.sizes.add(values.size)
        if self._is_all_hot:
            hot = hot_position(values)
            self._is_all_hot = hot is not None and len(self.sizes) == 1
            self.hot[hot or 0, to_text(texts[0]) if len(texts) == 1 else ""] += 1
        if not is_array and len(self.plain) < _MOST_KEPT:
            names = map(to_text, texts) if len(texts) == values.size else [""] * values.size
            self.plain.update(zip(values.tolist(), names))

    @property
    def is_one_hot(self) -> bool:
        return self._is_all_hot and bool(self.hot)


class Classes:
    def __init__(self, tally: Tally, class_names: Mapping[int, str]) -> None:
        self.is_one_hot, self.sizes = tally.is_one_hot, tally.sizes
        uses = tally.hot if self.is_one_hot else tally.plain
        self.values: set[Value] = {*(value for value, _ in uses), *class_names}
        # The commonest text comes last, and so wins over that of a record whose text is wrong.
        texts = {value: text for (value, text), _ in reversed(uses.most_common()) if text}
        own = {value: value for value in self.values if isinstance(value, str)}
        self.names: dict[Value, str] = dict([*class_names.items(), *texts.items()])
        self._exact: dict[str, set[Value]] = defaultdict(set)
        self._loose: dict[str, set[Value]] = defaultdict(set)
        for value, name in (*own.items(), *texts.items(), *class_names.items()):
            self._exact[name].add(value)
            self._loose[_loose(name)].add(value)
        self.folders = {label_folder([self.name_of(value)]) for value in self.values}

    def named(self, word: str) -> set[Value]:
        """By the exact name if there is one, and else whatever the letter case."""
        return self._exact.get(word) or self._loose.get(_loose(word), set())

    def name_of(self, value: Value) -> str:
        return self.names.get(value, f"{value:g}" if isinstance(value, float) else str(value))

    def listed(self) -> str:
        values = sorted(self.values)[:_MOST_LISTED]
        shown = [f"{one} ({self.names[one]})" if one in self.names else self.name_of(one) for one in values]
        return printable(", ".join(shown) + (" and more" if len(self.values) > _MOST_LISTED else ""))


def hot_position(values: np.ndarray) -> int | None:
    """Where the 1 is, if all else is 0."""
    is_hot = values.size > 1 and values.dtype.kind in "biuf" and np.count_nonzero(values) == 1 == values.max()
    return int(values.argmax()) if is_hot else None


def _loose(name: str) -> str:
    """Without what editors and spreadsheets change unasked: case, accents stored apart, odd spaces and quotes."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().strip("'\"\u2018\u2019\u201c\u201d").split())
