"""The rows of a list file: a dump's ``labels.txt``, or CSV and TSV as spreadsheets save them."""

from __future__ import annotations

import csv
import io
import json
import re
import unicodedata
from typing import NamedTuple

from tf1pipe.errors import DataError, Place, UsageError, printable
from tf1pipe.files.text import NUMBER, read_text
from tf1pipe.schema.infer import keys
from tf1pipe.tools.convert.importers.folders import PICTURE_ENDING

_ENDING = rf"(?:{PICTURE_ENDING}|\.npy)"
_IS_FILE = re.compile(rf"(?is).*{_ENDING}")
_WORD = r'"(?:[^"\\]|\\.)*"|[^\s"]+'
_LINE = re.compile(rf'(?i)("[^"]+"|.+?{_ENDING}|\S+)((?:\s+(?:{_WORD}))*)')
PATH_WORDS = {"path", "file", "filename", "filepath", "image", "img", "picture"}


class Quoted(str):
    """A word that was in quotes, and so is text whatever it looks like."""


class Row(NamedTuple):
    line: int
    path: str
    labels: list[str]


class Table(NamedTuple):
    rows: list[Row]
    separator: str  # a space for labels.txt


def read_table(path: str, label_column: str | None) -> Table:
    text = read_text(path)
    try:
        separator = _separator(text)
        rows = _word_rows(text) if separator == " " else _cell_rows(text, separator, label_column)
    except _BadLine as error:
        raise DataError(f"line {error.args[0]}: {error.args[1]}", error.args[2], Place(path)) from None
    if not rows:
        raise DataError("it lists no pictures.", "Each line needs a picture's path, then its label.", Place(path))
    return Table(rows, separator)


def plain_cell(cell: str, separator: str) -> str:
    """Undo a spreadsheet's ways of writing a number or a name, and stop where they are ambiguous."""
    word = re.sub(r"^'(?=[-\d])", "", unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-"))
    if re.fullmatch(r"-?\d{1,3}( \d{3})+(,\d+)?", word) and " " not in cell:
        word = word.replace(" ", "")  # the thousands were set apart by narrow or no-break spaces
    grouped = r"-?[1-9]\d{0,2}(,\d{3})+" if separator == "," else r"-?[1-9]\d{0,2}([,.]\d{3})+"
    if re.fullmatch(grouped, word) and ("," in word or separator == ";"):
        cause = f"{word!r} could be a whole number or a fraction."
        raise DataError(cause, "Write numbers with no thousands separator and with a decimal point.")
    word = re.sub(r"(?i)^(-?\d+),(\d+(e[-+]?\d+)?)$", r"\1.\2", word)
    if re.fullmatch(r"(?i)-?[\d.]+e\+?\d\d?", word) and NUMBER.fullmatch(word) and float(word).is_integer():
        word = str(int(float(word)))
    return word if NUMBER.fullmatch(word) else unicodedata.normalize("NFC", cell).replace("\N{NO-BREAK SPACE}", " ")


class _BadLine(Exception):
    """The line's number, the cause and the remedy."""


def _separator(text: str) -> str:
    """The one that most often sets a file name apart."""
    stated = re.match(r"sep=(.)\n", text)
    if stated:
        return stated[1]
    lines = [line.strip(" ") for line in text[: 1 << 16].split("\n")[:100]]
    votes = {}
    for separator in "\t,;|":
        rows = [[cell.strip("\"' \t\xa0") for cell in line.split(separator)] for line in lines if separator in line]
        votes[separator] = sum(any(_IS_FILE.fullmatch(cell) for cell in row) for row in rows)
    votes[" "] = sum(bool(re.match(rf'(?i)[^\t,;|]+?{_ENDING}"?( +[^\s,;|]|$)', line)) for line in lines)
    best = max(votes, key=lambda separator: (votes[separator], separator == " "))
    if votes[best]:
        return best
    commonest = max("\t,;| ", key=lines[0].count)
    return commonest if commonest in lines[0] else " "


def _word_rows(text: str) -> list[Row]:
    rows = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        is_comment = line.startswith("#") and not _IS_FILE.match(line.split()[0])
        if not line or is_comment:
            continue
        match = _LINE.fullmatch(line)
        try:
            if match is None:
                raise ValueError
            words = [Quoted(json.loads(word)) if word[0] == '"' else word for word in re.findall(_WORD, match[2])]
        except ValueError:
            raise _BadLine(number, f"cannot split {line!r:.80} into a path and labels.", "Check its quotes.") from None
        rows.append(Row(number, match[1].strip('"'), words))
    return rows[_first_data([[row.path] for row in rows]) :]


def _cell_rows(text: str, separator: str, label_column: str | None) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    try:
        numbered = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise _BadLine(reader.line_num, f"{error}.", "Check its quotes.") from None
    numbered = [(n, cells) for n, cells in numbered if any(cells) and not _is_comment(cells)]
    start = _first_data([cells for _, cells in numbered])
    headings = [cells for _, cells in numbered[:start] if sum(map(bool, cells)) > 1]
    header, data = headings[-1] if headings else [], numbered[start:]
    if not data:
        return []
    width = max(len(cells) for _, cells in data)
    columns = [[cells[at] if at < len(cells) else "" for _, cells in data] for at in range(width)]
    path_at = max(range(width), key=lambda at: (sum(bool(_IS_FILE.fullmatch(cell)) for cell in columns[at]), -at))
    label_at = _label_column(header, columns, path_at, label_column, data[0][0])
    rows = []
    for row, (number, cells) in enumerate(data):
        has_swallowed_a_row = separator in "".join(cells) and "\n" in "".join(cells)
        if has_swallowed_a_row or "\n" in columns[path_at][row]:
            raise _BadLine(number, "a quoted cell runs over several rows.", "Check the quotes above this line.")
        if header and any(cells[len(header) :]):
            raise _BadLine(
                number, "it has more cells than the header.", f"Put quotes round cells with a {separator!r}."
            )
        label = "" if label_at is None else columns[label_at][row]
        if cells != header:
            rows.append(Row(number, columns[path_at][row], [label] if label else []))
    return rows


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("# ", "sep=")) and not any(_IS_FILE.fullmatch(cell) for cell in cells)


def _first_data(rows: list[list[str]]) -> int:
    """Titles and a header come before the first row that names a picture."""
    first = next((at for at, cells in enumerate(rows[:20]) if any(map(_IS_FILE.fullmatch, cells))), None)
    if first is not None:
        return first
    has_header = rows and any(keys.words(cell) and set(keys.words(cell)) <= PATH_WORDS for cell in rows[0])
    return 1 if has_header else 0


def _label_column(
    header: list[str], columns: list[list[str]], path_at: int, asked: str | None, line: int
) -> int | None:
    titles = [*header, *[""] * len(columns)][: len(columns)]
    others = [at for at, column in enumerate(columns) if at != path_at and any(column)]
    listed = printable(", ".join(f"{at + 1} ({titles[at] or columns[at][0]!r:.30})" for at in others))
    if asked is not None:
        named = [at for at in others if asked.lower() in (titles[at].lower(), str(at + 1))]
        if not named:
            raise UsageError(f"there is no column {asked!r}. The label may be in column {listed}.")
        return named[0]
    named = [at for at in others if keys.names_label(titles[at])]
    exact = [at for at in named if titles[at].lower() == "label"]
    # A first column with no title is the row number that pandas adds.
    titled = [at for at in others if titles[at] or at or not header]
    for found in (exact, named, titled):
        if len(found) == 1:
            return found[0]
    if not titled:
        return None
    raise _BadLine(line, f"the label may be in column {listed}.", "Choose one with --label-column.")
