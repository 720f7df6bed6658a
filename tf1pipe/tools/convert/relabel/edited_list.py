"""A dump's ``labels.txt`` after an editor or a spreadsheet has saved it.

A line that is passed over drops a record. So unlike the lists that name pictures to convert, this one is read line by
line, and whatever is not plainly a title, a header or a comment must name a record.
"""

from __future__ import annotations

import csv
import json
import re
from array import array
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place, UsageError, printable, warn
from tf1pipe.files.text import read_text
from tf1pipe.schema.infer import keys
from tf1pipe.tools.convert.importers.tables import PATH_WORDS, Quoted

_ENDING = r"(?:jpe?g|png|npy|bmp|gif|webp|tiff?)"
_PICTURE = re.compile(rf"""(?i)(?<![^\s/\\"',;|])([1-9][0-9]{{0,17}})\.{_ENDING}(?![^\s"',;|])""")
_MISTYPED = re.compile(rf"(?i).*\.{_ENDING}\b|\W*\d+([\s.,]*{_ENDING}|\.[a-z]|[\s,;|]+[^\s,;|]+\W*$|\W*$)")
_NO_DATA = re.compile(r"""[\s,;|"]*($|#(?!\S*[/\\])|sep=)|\W*0\W+1(\W+2)?\W*$""")  # the last is pandas's own header
_WHOLE_CELL = re.compile(r'"((?:[^"]|"")*)"')
_WORD = r'"(?:[^"\\]|\\.)*"|[^\s"]+'


class Line(NamedTuple):
    path: str
    number: int
    picture: str  # as the line has it, with any folders
    words: list[str]  # or cells
    separator: str  # a space in the list as a dump writes it

    def says(self, text: str) -> str:
        return printable(f"line {self.number} ({self.picture[-60:]}): {text}")

    def error(self, cause: str, remedy: str) -> DataError:
        return DataError(self.says(cause), f"{remedy} Nothing was written.", Place(self.path))


class _Row(NamedTuple):
    cells: list[str]
    picture_at: int
    separator: str


class EditedList:
    """The lines by the position of their record. Each costs its text and three numbers, and is split when asked for."""

    def __init__(self, path: str, label_column: str | None) -> None:
        self.path, self._text = path, read_text(path).replace("\ufeff", "")
        self._asked_column = label_column
        self._titles: dict[int, str] = {}  # the lines before the first record's, by number
        self._header: list[str] = []
        self._label_columns: list[int] | None = None
        self.has_labels = False
        found = array("q")
        for entry in self._index():
            found.extend(entry)
        if not found:
            remedy = "Pass the labels.txt of a dump, whose lines are such as '5.jpg 3'."
            raise DataError("no line names a record.", remedy, Place(path))
        table = np.frombuffer(found, np.int64).reshape(-1, 3)
        self.positions, self._numbers, self._starts = table[np.argsort(table[:, 0], kind="stable")].T.copy()
        self._refuse_repeats()
        self._warn_of_title()

    def line_of(self, position: int) -> Line | None:
        at = int(self.positions.searchsorted(position))
        return self._line_at(at) if at < len(self.positions) and self.positions[at] == position else None

    def first_from(self, position: int) -> Line | None:
        """The line of the first listed record from this position on."""
        at = int(self.positions.searchsorted(position))
        return self._line_at(at) if at < len(self.positions) else None

    def _index(self) -> Iterator[tuple[int, int, int]]:
        """For each record's line: the record's position, the line's number, and where it starts."""
        has_begun = False
        for number, match in enumerate(re.finditer(r"(?m)^.*$", self._text), 1):
            text = match[0]
            if _NO_DATA.match(text):
                continue
            picture = _PICTURE.search(text)
            if picture:
                if not has_begun:
                    self._find_columns(self._row(number, text))
                    has_begun = True
                self.has_labels |= bool(self._line(number, text).words)
                yield int(picture[1]) - 1, number, match.start()
            elif _MISTYPED.match(text) or (has_begun and not _is_header(text)):
                remedy = "A line is a dumped picture's name and its label, such as '5.jpg 3'."
                raise self._bad(number, text, "names no record.", remedy)
            elif not has_begun:
                self._titles[number] = text

    def _refuse_repeats(self) -> None:
        for at in np.flatnonzero(np.diff(self.positions) == 0)[:1].tolist():
            cause = f"record {self.positions[at] + 1} is repeated: line {self._numbers[at]} names it too."
            raise self._line_at(at + 1).error(cause, "Keep one of the two.")

    def _warn_of_title(self) -> None:
        """With no header below it, a title may be the first record's line, spoilt."""
        if self._titles and not self._header:
            number = max(self._titles)
            warn(f"{Place(self.path)}: line {number}: {self._titles[number].strip()!r:.80} is taken for a title.")

    def _line_at(self, at: int) -> Line:
        start = int(self._starts[at])
        end = self._text.find("\n", start)
        return self._line(int(self._numbers[at]), self._text[start : end if end >= 0 else None])

    def _line(self, number: int, text: str) -> Line:
        cells, at, separator = self._row(number, text)
        if self._label_columns is not None:
            words = self._labels_by_column(cells)
        else:
            before, words = [cell for cell in cells[:at] if cell], cells[at + 1 :]
            is_row_number = len(before) == 1 and before[0].isdecimal() and any(words)
            if before and not is_row_number:
                remedy = "Put the picture first, add a header such as 'label,file', or pass --label-column."
                raise self._bad(number, text, "has something before the picture's name.", remedy)
        return Line(
            self.path, number, cells[at], [word for word in words if word or isinstance(word, Quoted)], separator
        )

    def _labels_by_column(self, cells: list[str]) -> list[str]:
        """A record's second and later labels may run on under no title."""
        columns = self._label_columns or []
        chosen = [cells[at] for at in columns if at < len(cells)]
        for at in range(columns[-1] + 1, len(cells) if self._header else 0):
            if at < len(self._header) and self._header[at]:
                break
            chosen.append(cells[at])
        return chosen

    def _row(self, number: int, text: str) -> _Row:
        try:
            return _split(text)
        except (ValueError, csv.Error):
            remedy = "Check its quotes, and use one kind of separator in a line."
            raise self._bad(number, text, "cannot be split into a picture and its label.", remedy) from None

    def _find_columns(self, first: _Row) -> None:
        headers = (_header_for(first, title) for title in reversed(list(self._titles.values())))
        self._header = titles = next(filter(None, headers), [])
        others = [at for at in range(max(len(titles), len(first.cells))) if at != first.picture_at]
        shown = {at: titles[at] if at < len(titles) else "" for at in others}
        listed = printable(
            ", ".join(f"{at + 1} ({title!r:.30})" if title else str(at + 1) for at, title in shown.items())
        )
        if self._asked_column is not None:
            self._label_columns = [
                at for at in others if self._asked_column.lower() in (shown[at].lower(), str(at + 1))
            ]
            if len(self._label_columns) != 1:
                raise UsageError(f"no single column is {self._asked_column!r}. The label may be in column {listed}.")
            return
        named = [at for at in others if keys.names_label(shown[at])]
        stems = {re.sub(r"[\W\d_]+$", "", shown[at].lower()) for at in named}
        if len(stems) > 1 or (len(named) > 1 and not re.search(r"\d$", shown[named[0]])):
            raise DataError(
                f"the label may be in column {listed}.", "Choose one with --label-column.", Place(self.path)
            )
        self._label_columns = named or None

    def _bad(self, number: int, text: str, cause: str, remedy: str) -> DataError:
        return DataError(
            f"line {number}: {text.strip()!r:.80} {cause}", f"{remedy} Nothing was written.", Place(self.path)
        )


def _split(text: str) -> _Row:
    """By the separator that stands beside the picture's name. After a space, a bar is part of a text label."""
    text = _without_cell_quotes(text.rstrip().rstrip("\t,; ").lstrip(" "))
    picture = _PICTURE.search(text)
    assert picture is not None
    before, after = text[: picture.start()], text[picture.end() :].lstrip("\"'")
    beside = re.match(r"(?: +(?!\|))?([\t,;|])", after) if after else re.search(r"([\t,;|])[^\t,;|]*$", before)
    if beside:
        cells = _cells(text, beside[1])
        at = next(at for at, cell in enumerate(cells) if _PICTURE.search(cell))
        if not re.fullmatch(rf"(?s)'?(.*[/\\])?{re.escape(picture[0])}'?", cells[at]):
            raise ValueError
        return _Row([*cells[:at], cells[at].strip("'"), *map(_cell, cells[at + 1 :])], at, beside[1])
    has_folders = before.endswith(("/", "\\"))
    leading = [] if has_folders else _words(before.rstrip("\"'"))
    name = (before.strip().lstrip("\"'") if has_folders else "") + picture[0]
    words = _words(after)
    if text[picture.end() :].startswith('"'):  # where everything is quoted, quotes mean nothing
        words = list(map(str.__str__, words))
    return _Row([*leading, name, *words], len(leading), " ")


def _without_cell_quotes(text: str) -> str:
    """A spreadsheet that opened the list without splitting it has each line in one cell."""
    cell = _WHOLE_CELL.fullmatch(text)
    return cell[1].replace('""', '"') if cell else text


def _cells(text: str, separator: str) -> list[str]:
    cells = next(csv.reader([text + "\n"], delimiter=separator, skipinitialspace=True))
    if any("\n" in cell for cell in cells):
        raise ValueError
    return [cell.strip() for cell in cells]


def _cell(text: str) -> str:
    """A spreadsheet may have kept the dump's quotes as part of the cell."""
    return Quoted(json.loads(text)) if re.fullmatch(r'"(?:[^"\\]|\\.)*"', text) else text


def _words(text: str) -> list[str]:
    words = re.findall(_WORD, text)
    has_stray_marks = any(word[0] != '"' and re.search("[,;]", word) for word in words)
    if has_stray_marks or not re.fullmatch(rf"\s*(?:(?:{_WORD})(?:\s+|$))*", text):
        raise ValueError
    return [Quoted(json.loads(word)) if word[0] == '"' else word for word in words]


def _header_for(row: _Row, title: str) -> list[str]:
    """The titles of the columns, if this line has one for the pictures' column. Between spaces, only two are sure."""
    try:
        titles = _words(title) if row.separator == " " else _cells(title, row.separator)
    except (ValueError, csv.Error):
        return []
    fits = len(titles) == 2 if row.separator == " " else sum(map(bool, titles)) > 1
    return titles if fits and _names_pictures(titles[row.picture_at : row.picture_at + 1]) else []


def _names_pictures(titles: Sequence[str]) -> bool:
    return any(set(keys.words(title)) & {*PATH_WORDS, "name"} for title in titles)


def _is_header(text: str) -> bool:
    """Sorting the lines moves a header down among them."""
    words = set(keys.words(text))
    return bool(words & PATH_WORDS) and any(map(keys.names_label, words)) and not re.search(r"\b\d", text)
