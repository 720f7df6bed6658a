"""Text files as people save them, and the escaping that keeps a label one word on one line."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from tf1pipe.errors import DataError, Place, warn
from tf1pipe.files import storage
from tf1pipe.files.sources import missing

if TYPE_CHECKING:
    from bs4 import UnicodeDammit

NUMBER = re.compile(r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)", re.ASCII)
_SWAPPED_NEWLINE = "\u0a00"  # no character: a line end of UTF-16 that was read in the wrong byte order
_BARE = re.compile(r'[^\s"\\,;]+')


@lru_cache(maxsize=None)
def _unicode_dammit() -> type[UnicodeDammit]:
    """Imported on first use: it is slow to import, and most commands read no text."""
    import logging

    from bs4 import UnicodeDammit

    # Without a handler, Python would print this logger's notice for every empty file.
    logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())
    return UnicodeDammit


def read_text(path: str) -> str:
    """A whole text file with ``\\n`` line ends, from UTF-8, UTF-16, UTF-32 or, with a warning, Windows-1252."""
    found = storage.status(path)
    if found is None:
        raise missing(path)
    if found.is_folder:
        raise DataError("this is a folder.", "Pass a text file.", Place(path))
    data = storage.read_start(path, found.size, found.size)
    # Statistical detectors misread lists as short as these. Latin-1 takes any bytes, so none is ever asked.
    decoded = _unicode_dammit()(data, user_encodings=[json.detect_encoding(data), "windows-1252", "latin-1"])
    text, encoding = decoded.unicode_markup, str(decoded.original_encoding)
    if text is None or "\0" in text or _SWAPPED_NEWLINE in text:
        raise DataError("this is not text in a known encoding.", "Save it as UTF-8.", Place(path))
    if not encoding.startswith("utf"):
        warn(f"{Place(path)} is not UTF-8, so it is read as {encoding.title()}. If names look wrong, save it as UTF-8.")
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
