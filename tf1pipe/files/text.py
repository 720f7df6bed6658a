"""Text files as people save them, and the escaping that keeps a label one word on one line."""

from __future__ import annotations

import codecs
import json
import re

from tf1pipe.errors import DataError, Place, warn
from tf1pipe.files import storage
from tf1pipe.files.sources import missing

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
NUMBER = re.compile(r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)", re.ASCII)
_BARE = re.compile(r'[^\s"\\,;]+')


def read_text(path: str) -> str:
    """A whole text file with ``\\n`` line ends, from UTF-8, UTF-16, UTF-32 or, with a warning, Windows-1252."""
    found = storage.status(path)
    if found is None or found.is_folder:
        raise missing(path) if found is None else DataError("this is a folder.", "Pass a text file.", Place(path))
    data = storage.read_start(path, found.size, found.size)
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and data.count(0) > len(data) // 4:
        encoding = "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace") if encoding == "utf-8" else "\0"
        if "\0" not in text:
            warn(f"{Place(path)} is not UTF-8, so it is read as Windows-1252. If names look wrong, save it as UTF-8.")
    if "\0" in text:
        raise DataError("this is not text in a known encoding.", "Save it as UTF-8.", Place(path))
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def to_text(data: bytes) -> str:
    """Bytes as text that encodes back to the same bytes with ``surrogateescape``."""
    return data.decode("utf-8", "surrogateescape")


def is_text(data: bytes) -> bool:
    """Whether the bytes are UTF-8 with no control character other than white space or an escape sequence's start."""
    try:
        return not re.search(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]", data.decode())
    except UnicodeDecodeError:
        return False


def quote_word(text: str) -> str:
    """The text itself if it is one plain word, else a JSON string. What looks like a number or a file is quoted."""
    if text.isprintable() and _BARE.fullmatch(text) and not NUMBER.fullmatch(text) and not text.endswith(".npy"):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in quoted).replace("\x7f", "\\u007f")
