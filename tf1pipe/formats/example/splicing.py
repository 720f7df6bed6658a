"""Replacing a few features of a payload, and leaving every other byte as its writer put it.

Parsing and serialising would not: that packs lists of numbers which were stored one by one.
"""

from __future__ import annotations

from typing import Iterator, Mapping, NamedTuple

from tf1pipe.formats.example.features import Values, serialize_example

_KEY = 1  # the field of a map's entry


class _Field(NamedTuple):
    number: int
    content: bytes
    whole: bytes  # with its tag and length


def replace_features(payload: bytes, features: Mapping[str, Values], lists: Mapping[str, list[Values]]) -> bytes:
    """``payload`` has passed ``parse_example``, and has all of these keys."""
    new = {
        (part.number, _key(entry)): entry.whole
        for part in _fields(serialize_example(features, lists))
        for entry in _fields(part.content)
    }
    parts = []
    for part in _fields(payload):  # the context, and the feature lists
        content = b"".join(new.get((part.number, _key(entry)), entry.whole) for entry in _fields(part.content))
        parts.append(part.whole if content == part.content else _framed(part.number, content))
    return b"".join(parts)


def _key(entry: _Field) -> bytes:
    return {field.number: field.content for field in _fields(entry.content)}.get(_KEY, b"")


def _fields(message: bytes) -> Iterator[_Field]:
    """Down to a feature, every field of an Example is a length and that many bytes."""
    start = 0
    while start < len(message):
        tag, at = _read_varint(message, start)
        length, at = _read_varint(message, at)
        yield _Field(tag >> 3, message[at : at + length], message[start : at + length])
        start = at + length


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    number = shift = 0
    while data[at] & 0x80:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return number | data[at] << shift, at + 1


def _framed(number: int, content: bytes) -> bytes:
    head, length = bytearray([number << 3 | 2]), len(content)
    while length > 0x7F:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + content
