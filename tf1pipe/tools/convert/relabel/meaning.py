"""The label that a line gives its record."""

from __future__ import annotations

import os
import re
from decimal import Decimal
from typing import Callable, NamedTuple

import numpy as np

from tf1pipe.errors import DataError, counted
from tf1pipe.files.text import NUMBER, quote_word
from tf1pipe.tools.convert.importers.arrays import read_npy
from tf1pipe.tools.convert.importers.tables import Quoted, plain_cell
from tf1pipe.tools.convert.relabel.classes import Classes, Value, hot_position
from tf1pipe.tools.convert.relabel.edited_list import Line

_SHOWN_DIGITS = 6  # a spreadsheet keeps at least these when it rounds a number unasked


class Meant(NamedTuple):
    values: np.ndarray  # flat
    named: frozenset[Value] = frozenset()  # the classes that were typed by name


def array_file(line: Line) -> str | None:
    """The file that holds the label, if the line names one."""
    if len(line.words) != 1 or not line.words[0].lower().endswith(".npy"):
        return None
    return os.path.join(os.path.dirname(line.path), line.words[0].replace("\\", "/"))


class LineReader(NamedTuple):
    line: Line
    old: np.ndarray  # the record's label, flat
    classes: Classes
    note: Callable[[str, str], None]  # takes the kind of a doubt, and its words

    def from_array(self, path: str, position: int, shape: tuple[int, ...]) -> Meant:
        """The file may have been edited. A list that has left its dump still stands for the label that was there."""
        if not os.path.exists(path) and os.path.basename(path).lower() == f"{position + 1}.label.npy":
            return Meant(self.old)
        if not os.path.isfile(path):
            raise self.line.error(f"{self.line.words[0]!r} is no file.", "Paths count from the list's own folder.")
        array = read_npy(path)
        if array.shape != shape or array.dtype.kind not in "biufc":
            cause = f"its label is {array.dtype} of shape {array.shape}, but the record's has the shape {shape}."
            raise self.line.error(cause, "Save an array of numbers in that shape.")
        return Meant(self._fitted(array.ravel()))

    def from_words(self, is_single: bool) -> Meant:
        words = self._words(is_single)
        if self.old.dtype.kind in "UO":
            olds = self.old.tolist() if len(words) == self.old.size else [None] * len(words)
            return Meant(np.array([self._text(word, old) for word, old in zip(words, olds)], object))
        is_hot = self.classes.is_one_hot and len(words) == 1
        olds = [hot_position(self.old)] if is_hot else list(self.old)
        olds = olds if len(olds) == len(words) else [None] * len(words)
        values, named = [], set()
        for word, old in zip(words, olds):
            number = self._number(word, old)
            if number is None:
                number = self._class(word, old)
                named.add(number)
            values.append(number)
        return Meant(self._one_hot(values[0]) if is_hot else self._fitted(np.array(values, object)), frozenset(named))

    def _words(self, is_single: bool) -> list[str]:
        """A name with spaces may have lost its quotes, and a cell may hold several labels."""
        words = self.line.words
        if len(words) > 1 and self.classes.named(" ".join(words)) and (is_single or self.classes.is_one_hot):
            return [" ".join(words)]
        if is_single and not words and self.old.tolist() == [""]:
            return [Quoted("")]
        if is_single or self.line.separator == " ":
            return words
        return [part for cell in words for part in ([cell] if self._is_whole(cell) else cell.split())]

    def _is_whole(self, cell: str) -> bool:
        return isinstance(cell, Quoted) or bool(self.classes.named(cell))

    def _text(self, word: str, old: str | None) -> str:
        if isinstance(word, Quoted) or word == old:
            return str.__str__(word)
        if old is not None and _is_respelt(word, old):
            return old
        known = self.classes.named(word)
        if len(known) != 1 or word in known:
            return word
        self.note("spelling", f"{word!r} is taken for the label {min(known)!r}. In double quotes, it stays as typed.")
        return str(min(known))

    def _number(self, word: str, old: np.generic | int | None) -> Value | None:
        """None for a name. A class whose name is digits is told from an id by its quotes."""
        if isinstance(word, Quoted) and self.classes.named(word):
            return None
        try:
            word = word if self.line.separator == " " else plain_cell(word, self.line.separator)
        except DataError as error:
            raise self.line.error(error.cause, error.remedy) from None
        if not NUMBER.fullmatch(word):
            return None
        if re.fullmatch(r"[-+]?\d{1,20}(\.0*)?", word):
            return int(word.partition(".")[0])
        if isinstance(old, np.floating) and _is_rounded(word, float(old)):
            return float(old)
        return float(word)

    def _class(self, word: str, old: np.generic | int | None) -> Value:
        found = self.classes.named(word)
        if not found:
            remedy = f"The labels are {self.classes.listed()}. --label-map can name more."
            raise self.line.error(f"{word!r:.60} is neither a number nor the name of a class.", remedy)
        own = [value for value in found if value == old]
        if len(found) > 1 and not own:
            ids = " and ".join(map(str, sorted(found)))
            raise self.line.error(f"{word!r:.60} is the name of the classes {ids}.", "Write the number.")
        return min(own or found)

    def _one_hot(self, value: Value) -> np.ndarray:
        if value not in range(self.old.size):
            cause = f"the label is one-hot with {counted(self.old.size, 'value')}, so there is no class {value}."
            raise self.line.error(cause, f"Write a class from 0 to {self.old.size - 1}, or all the values.")
        return (np.arange(self.old.size) == value).astype(self.old.dtype)

    def _fitted(self, numbers: np.ndarray) -> np.ndarray:
        """In the label's own type."""
        dtype = self.old.dtype
        try:
            with np.errstate(all="ignore"):
                fitted = numbers.astype(dtype)
                if dtype.kind in "fc":
                    fits = np.isfinite(fitted) == np.isfinite(numbers.astype(complex))
                else:
                    fits = fitted.astype(object) == numbers
            if np.all(fits):
                return fitted
        except (OverflowError, ValueError):
            pass
        cause = f"the label is stored as {dtype}, which cannot hold {' '.join(self.line.words)!r:.60}."
        raise self.line.error(cause, "Write a value of that type.")


def _is_respelt(word: str, old: str) -> bool:
    """Whether a text has only been through a spreadsheet, which trims it, keeps its escapes, and makes 007 into 7."""
    if word in (old.strip(), quote_word(old)[1:-1] if quote_word(old) != old else old):
        return True
    if not (NUMBER.fullmatch(word) and NUMBER.fullmatch(old)):
        return False
    return Decimal(word) == Decimal(old) or ("e" in word.lower() and _is_rounded(word, float(old)))


def _is_rounded(word: str, old: float) -> bool:
    digits = len(Decimal(word).as_tuple().digits)
    return digits >= _SHOWN_DIGITS and float(word) == float(f"{old:.{digits}g}")
