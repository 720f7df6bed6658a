"""Files of class names: lists, ``id:name`` tables, Object Detection label maps and JSON."""

from __future__ import annotations

import codecs
import csv
import io
import itertools
import json
import os
import re
from typing import NamedTuple

from tf1pipe.errors import DataError, Place
from tf1pipe.files import storage
from tf1pipe.files.text import quote_word, read_text, to_text

OWN_SUFFIX = ".labels.txt"

_USUAL = re.compile(
    r"(?i)(labels?|classes|class_?names|label_?names|label_?map|categories)\.(txt|csv|tsv|json)|.*\.(pbtxt|names)"
    r"|features\.json|dataset_info\.json|batches\.meta\.txt|fine_label_names\.txt|vocab\w*vocabulary"
)
_TOKEN = re.compile(r"""#[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[{}<>]|[\w.+-]+|["']""")
_BRACES = {"{": 1, "<": 1, "}": -1, ">": -1}
_IDS = ("id", "class_id", "label_id", "index")
_NAMES = ("display_name", "name", "class_name", "label_name", "label", "class", "category")
_HEADINGS = {*_IDS, *_NAMES}


class LabelMap(NamedTuple):
    names: dict[int, str]
    has_ids: bool  # False for a plain list, whose first id is still to be settled


def format_label_map(names: dict[int, str]) -> str:
    """TF-Slim's ``0:name`` lines. A name that would not survive as it is becomes a JSON string."""
    plain = [name if re.fullmatch(r'[^"\s](.*\S)?', name) and name.isprintable() else None for name in names.values()]
    return "".join(f"{id_}:{safe or quote_word(name)}\n" for (id_, name), safe in zip(names.items(), plain))


def own_sidecar(path: str) -> str:
    """Where the class names of a record file, or of its shard set, are written."""
    return re.sub(r"(?i)(-\d+-of-\d+)?(\.tfrecords?|\.records?|\.npz)?(\.gz|\.zlib)?$", "", path, count=1) + OWN_SUFFIX


def sidecars(path: str, label_key: str) -> list[str]:
    """The files beside ``path`` that may name its classes, likeliest first."""
    folder = os.path.dirname(path)
    own = own_sidecar(path)
    unsplit = own[: -len(OWN_SUFFIX)].rpartition("-")[0] + OWN_SUFFIX
    exact = [own, unsplit, os.path.join(folder, label_key.replace("/", "-") + OWN_SUFFIX)]
    if label_key == "coarse_label":
        return [name for name in [*exact[2:], os.path.join(folder, "coarse_label_names.txt")] if storage.status(name)]
    try:
        usual = storage.files_in(folder, _USUAL)
    except PermissionError:
        usual = []
    usual.sort(key=lambda name: (not name.endswith(".pbtxt"), name.endswith("vocabulary"), name))
    return [name for name in exact if name.isprintable() and len(name) < 250 and storage.status(name)] + usual


def read_label_map(path: str, label_key: str = "label") -> LabelMap | None:
    """The names in a file, or None if it is of a kind that holds none."""
    text = read_text(path)
    try:
        if re.search(r"(?m)^\s*item\s*:?\s*[{<]", text) or path.endswith(".pbtxt"):
            found = _from_pbtxt(text)
        elif path.endswith(".json") or text.lstrip().startswith(("{", '["')):
            found = _from_json(json.loads(text), label_key)
        else:
            found = _from_lines(text)
    except (ValueError, RecursionError, csv.Error) as error:
        cause = f"the class names cannot be read: {str(error).rstrip('.')}."
        raise DataError(cause, "Correct the file, or pass another with --label-map.", Place(path)) from None
    return found if found and found.names else None


def _from_pbtxt(text: str) -> LabelMap | None:
    # Not protobuf's text_format: it refuses an unquoted name, as in `name: cat`, which label maps in use have.
    tokens = [token for token in _TOKEN.findall(text) if not token.startswith("#")]
    if "item" not in tokens:
        return None
    pairs: list[tuple[int, str]] = []
    item, depth = {}, 0
    for before, token in zip(["", *tokens], tokens):
        if token in "\"'":
            raise ValueError(f"a quote is not closed after {before!r}")
        depth += _BRACES.get(token, 0)
        if depth == 1 and before in ("id", "name", "display_name"):
            item[before] = _unescaped(token[1:-1]) if token[0] in "\"'" else token
        if depth == 0 and token in "}>":
            name = item.get("display_name") or item.get("name")
            if name is None or not re.fullmatch(r"-?\d+", item.get("id", "")):
                raise ValueError(f"item {len(pairs) + 1} needs a whole-number id and a name")
            pairs.append((int(item["id"]), name))
            item = {}
    if depth:
        raise ValueError("its braces do not match")
    return _with_ids(pairs)


def _unescaped(text: str) -> str:
    """C's escapes, with an unknown one left as it is."""
    known = rb"\\([abfnrtv\\'\"]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2})"
    return to_text(re.sub(known, lambda match: codecs.escape_decode(match[0])[0], text.encode()))


def _from_json(data: object, label_key: str) -> LabelMap | None:
    if isinstance(data, list) and all(isinstance(name, str) for name in data):
        return LabelMap(dict(enumerate(data)), False)
    if isinstance(data, list) and all(isinstance(item, dict) and {"id", "name"} <= set(item) for item in data):
        return _with_ids([(int(str(item["id"])), str(item["name"])) for item in data])
    if not isinstance(data, dict):
        return None
    if all(re.fullmatch(r"-?\d+", key) for key in data):
        return _with_ids([(int(key), str(n[-1] if isinstance(n, list) and n else n)) for key, n in data.items()])
    if all(type(value) is int for value in data.values()):
        return _with_ids([(value, key) for key, value in data.items()])
    names = _nested_names(data, label_key.rpartition("/")[2], False)
    return LabelMap(dict(enumerate(names)), True) if names else None


def _nested_names(data: object, key: str, inside: bool) -> list[str] | None:
    """TensorFlow Datasets nests a list of ``names`` somewhere under the label's key."""
    if not isinstance(data, dict):
        return None
    names = data.get("names")
    if inside and isinstance(names, list) and all(isinstance(name, str) for name in names):
        return names
    return next(filter(None, (_nested_names(value, key, inside or name == key) for name, value in data.items())), None)


def _from_lines(text: str) -> LabelMap | None:
    lines = [line.strip() for line in text.split("\n")]
    lines = [line for line in lines if line.strip(",;\t") and not re.match(r"# |sep=.$|```", line)]
    if any(re.match(r"(?i)\S+\.(jpe?g|png|npy|bmp|gif|webp|tiff?)\b", line) for line in lines[:3]):
        return None  # a list of pictures, such as a dump's labels.txt
    table = _from_table(lines)
    if table:
        return table
    lines = [line.rstrip(",;") for line in lines]
    if lines and _is_header(lines[0]):
        lines = lines[1:]
    forms = [
        r'"?(?P<id>-?\d+)(\.0+)?"?\s*[:,;\t=]\s*(?P<name>.+)',
        r"(?P<id>-?\d+) +(?P<name>.+)",
        r'(?P<name>.+?)\s*[:,;\t=]\s*"?(?P<id>-?\d+)"?[,;]*',
    ]
    for form in forms:
        matches = [re.fullmatch(form, line) for line in lines]
        pairs = [(int(match["id"]), _unquoted(match["name"])) for match in matches if match]
        if len(pairs) == len(lines):
            return _with_ids(pairs)
        if len(pairs) * 2 > len(lines):
            raise ValueError(f"most lines pair an id with a name, but {lines[matches.index(None)]!r} does not")
    return LabelMap(dict(enumerate(map(_unquoted, lines))), False)


def _is_header(line: str) -> bool:
    """Two or more titles. One alone, such as ``label``, may be the name of a class."""
    words = {word.strip('"') for word in re.split(r"\s*[,;\t ]\s*", line.lower())}
    return words <= _HEADINGS | {""} and re.search(r"\w\W+\w", line) is not None


def _from_table(lines: list[str]) -> LabelMap | None:
    """A spreadsheet whose header, near the top, titles a column of ids and one of names."""
    for (at, line), separator in itertools.product(enumerate(lines[:5]), ",;\t"):
        titles = [title.strip().lower().replace(" ", "_") for title in next(csv.reader([line], delimiter=separator))]
        ids, names = ([titles.index(title) for title in known if title in titles] for known in (_IDS, _NAMES))
        if ids and names:
            pairs = []
            for row in csv.reader(io.StringIO("\n".join(lines[at + 1 :])), delimiter=separator, skipinitialspace=True):
                id_, name = (row[column].strip() if column < len(row) else "" for column in (ids[0], names[0]))
                if not re.fullmatch(r"-?\d+([.,]0+)?", id_) or not name:
                    raise ValueError(f"the row {separator.join(row)!r} needs a whole-number id and a name")
                pairs.append((int(re.split("[.,]", id_)[0]), name))
            return _with_ids(pairs)
    return None


def _unquoted(name: str) -> str:
    if re.fullmatch(r'".*"', name):
        try:
            return str(json.loads(name))
        except ValueError:
            return name[1:-1].replace('""', '"')
    return name


def _with_ids(pairs: list[tuple[int, str]]) -> LabelMap:
    names: dict[int, str] = {}
    for id_, name in pairs:
        if names.setdefault(id_, name) != name:
            raise ValueError(f"id {id_} is given to both {names[id_]!r} and {name!r}")
    return LabelMap(names, True)
