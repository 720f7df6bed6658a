"""Pictures and labels that list files name."""

from __future__ import annotations

import os
import re
import unicodedata
from contextlib import suppress
from typing import Any, Iterator, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place, counted, warn
from tf1pipe.files.paths import natural_key
from tf1pipe.files.text import NUMBER
from tf1pipe.formats.example.conventions import WholeArray
from tf1pipe.schema.label_maps import LabelMap
from tf1pipe.tools.convert.importers import CLASS_TEXT, FILE_NAME, Dataset, Item
from tf1pipe.tools.convert.importers.arrays import read_npy
from tf1pipe.tools.convert.importers.classes import ids_from_map, names_for_ids, numbers_are_names
from tf1pipe.tools.convert.importers.dumps import dumped_class_names
from tf1pipe.tools.convert.importers.folders import size_of
from tf1pipe.tools.convert.importers.tables import Quoted, Row, plain_cell, read_table


def list_dataset(lists: Sequence[str], label_column: str | None, label_map: LabelMap | None) -> Dataset:
    """A spreadsheet's text labels become class ids with names. Those of a plain list do so only by a map."""
    tables = [(path, read_table(path, label_column)) for path in lists]
    is_sheet = tables[0][1].separator != " "
    rows = [(path, _plain(path, row, table.separator)) for path, table in tables for row in table.rows]
    words = {word for _, row in rows for word in row.labels if not _is_array(word)}
    is_quoted = any(isinstance(word, Quoted) for _, row in rows for word in row.labels)
    kind = _kind(words, is_sheet) if not is_quoted else str
    if label_map and kind is int and _may_be_names(words, lists[0]) and numbers_are_names(words, label_map, False):
        kind = str
    if is_sheet:
        _warn_of_unlabelled(rows)
    ids, names = _number(rows, words, kind, is_sheet, label_map)
    has_labels = any(row.labels for _, row in rows)
    paths = [_locate(path, row.path) for path, row in rows]

    def items() -> Iterator[Item | DataError]:
        for (listed_in, row), path in zip(rows, paths):
            values: dict[str, Any] = {FILE_NAME: row.path}
            try:
                if not os.path.isfile(path):
                    cause = f"line {row.line} names {row.path!r}, which is no file."
                    raise DataError(cause, "Paths count from the list's own folder.", Place(listed_in))
                if len(row.labels) == 1 and _is_array(row.labels[0]):
                    values["label"] = WholeArray(read_npy(_locate(listed_in, row.labels[0])))
                elif ids:
                    values["label"] = np.array([ids[word] for word in row.labels], np.int64)
                    values[CLASS_TEXT] = row.labels or None
                elif has_labels:
                    values["label"] = _converted(row, kind, listed_in)
                yield Item(Place(path), values, os.path.abspath(path))
            except DataError as error:
                yield error

    what = f"{counted(len(rows), 'picture')} in a list, with {'no' if not has_labels else _KINDS[kind]} labels"
    arrays = [_locate(path, word) for path, row in rows for word in row.labels if _is_array(word)]
    return Dataset(what, items(), [*lists, *paths, *arrays], size_of(paths), names, len(rows), has_files=True)


def _may_be_names(numbers: set[str], list_path: str) -> bool:
    """A dump's numbers were stored as ids, so they never are."""
    folder, name = os.path.split(list_path)
    is_dump = name == "labels.txt" and os.path.isfile(os.path.join(folder, "manifest.jsonl"))
    return not is_dump and all(word.isdecimal() for word in numbers)


def _number(
    rows: Sequence[tuple[str, Row]], words: set[str], kind: type, is_sheet: bool, label_map: LabelMap | None
) -> tuple[dict[str, int], dict[int, str]]:
    """The id of each label that is a class's name, and the class names."""
    if label_map and kind is str:
        if is_sheet and not words & set(label_map.names.values()):
            _check_cells(rows, [])  # an odd cell among ids explains more than the classes that the map then lacks
        return ids_from_map(words, label_map)
    classes = sorted(words, key=natural_key) if is_sheet and kind is str else []
    if is_sheet:
        _check_cells(rows, classes)
    dumped = dumped_class_names(rows[0][0]) if kind is int and not is_sheet else {}
    if label_map:
        return {}, names_for_ids(label_map, {int(word.partition(".")[0]) for word in words if kind is int})
    return {name: at for at, name in enumerate(classes)}, dict(enumerate(classes)) or dumped


_NO_VALUE = re.compile(r"(?i)#.+|n/?a|nan|-?inf\w*|null|none|\?")
_KINDS = {int: "integer", float: "float", str: "text"}


def _is_array(word: str) -> bool:
    return word.endswith(".npy") and not isinstance(word, Quoted)


def _kind(words: set[str], is_sheet: bool) -> type:
    if not all(NUMBER.fullmatch(word) for word in words):
        return str
    # A spreadsheet shows the class 3 as 3.0 or 3.00 at a whim.
    whole = r"[-+]?\d+(\.0*)?" if is_sheet else r"[-+]?\d+"
    return int if all(re.fullmatch(whole, word) for word in words) else float


def _check_cells(rows: Sequence[tuple[str, Row]], classes: Sequence[str]) -> None:
    """One odd cell would turn a column of numbers into class names, or make two classes of one."""
    texts = [(path, row) for path, row in rows if row.labels and not re.fullmatch(r"[-+.\de]+", row.labels[0].lower())]
    for path, row in texts:
        if len(texts) * 2 < len(rows) and (_NO_VALUE.fullmatch(row.labels[0]) or re.search(r"\d", row.labels[0])):
            cause = f"line {row.line}: the label {row.labels[0]!r} is no number, unlike most."
            raise DataError(cause, "Correct it, or remove the line.", Place(path))
    if classes and any(NUMBER.fullmatch(name) for name in classes):
        warn(f"{Place(rows[0][0])}: some labels are text, so the numbers are class names too, and get new ids.")
    spellings: dict[str, str] = {}
    for name in classes:
        other = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
        if other != name and len(name) > 1:
            warn(f"{Place(rows[0][0])}: {other!r} and {name!r} become two classes. If they are one, spell them alike.")


def _warn_of_unlabelled(rows: Sequence[tuple[str, Row]]) -> None:
    unlabelled = [(path, row) for path, row in rows if not row.labels]
    if 0 < len(unlabelled) < len(rows):
        path, row = unlabelled[0]
        warn(f"{Place(path)}: {counted(len(unlabelled), 'line')} with no label, the first being line {row.line}.")


def _plain(path: str, row: Row, separator: str) -> Row:
    if separator == " " or not row.labels:
        return row
    try:
        return row._replace(labels=[plain_cell(row.labels[0], separator)])
    except DataError as error:
        raise DataError(f"line {row.line}: {error.cause}", error.remedy, Place(path)) from None


def _converted(row: Row, kind: type, listed_in: str) -> list[str] | np.ndarray:
    if kind is str:
        return [str(word) for word in row.labels]
    with suppress(OverflowError, ValueError):
        if kind is int:
            return np.array([int(word.partition(".")[0]) for word in row.labels], np.int64)
        return np.array([float(word) for word in row.labels], np.float32)
    cause = f"line {row.line}: the labels {' '.join(row.labels)!r:.60} do not fit 64-bit numbers."
    raise DataError(cause, "Put them in quotes to store them as text.", Place(listed_in))


def _locate(listed_in: str, name: str) -> str:
    """Beside the list, or else in the working folder. A Windows path works too."""
    spellings = [name, name.replace("\\", "/")]
    options = [os.path.join(os.path.dirname(listed_in), one) for one in spellings] + spellings
    return next((path for path in options if os.path.isfile(path)), options[0])
