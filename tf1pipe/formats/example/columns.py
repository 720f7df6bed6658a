"""The fast path for chunks of like Examples: NumPy walks all their records in lockstep.

It accepts only what it can prove to be a canonical Example, and gives None for anything else. The caller then uses
:func:`tf1pipe.formats.example.features.parse_example`, which is also the oracle in the tests.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tf1pipe.formats.tfrecord.checksums import at_every_byte
from tf1pipe.formats.tfrecord.chunks import SLACK, Chunk

FEWEST_RECORDS = 16

_KINDS = {0x0A: "bytes_list", 0x12: "float_list", 0x1A: "int64_list"}
_MOST_TEMPLATES = 48
_COPY_BYTES = 1 << 20


class Column(NamedTuple):
    """Where one key's value is in each record: one byte string, packed floats, or packed integers."""

    kind: str
    data: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray

    def cut(self, start: int, stop: int) -> Column:
        return self._replace(starts=self.starts[start:stop], sizes=self.sizes[start:stop])

    def rows(self) -> np.ndarray | None:
        """The bytes as a matrix, or None if their sizes differ."""
        size = int(self.sizes[0])
        if (self.sizes != size).any():
            return None
        return at_every_byte(self.data, f"V{size}")[self.starts].view(np.uint8).reshape(-1, size)

    def values(self) -> list[bytes]:
        view = self.data.data
        return [view[start : start + size].tobytes() for start, size in zip(self.starts.tolist(), self.sizes.tolist())]

    def copy_to(self, out: np.ndarray) -> None:
        """Fill a contiguous array with values of one size, a few at a time so that they pass through the cache."""
        size = int(self.sizes[0])
        values, rows = at_every_byte(self.data, f"V{size}"), out.reshape(len(out), -1).view(np.uint8)
        step = _COPY_BYTES // size + 1
        for at in range(0, len(out), step):
            rows[at : at + step] = values[self.starts[at : at + step]].view(np.uint8).reshape(-1, size)

    def integers(self) -> np.ndarray | None:
        """One integer per record, or None if this is not such a column."""
        longest = int(self.sizes.max())
        if self.kind != "int64_list" or longest > 10:
            return None
        values = np.zeros(len(self.starts), np.uint64)
        for at in range(longest):
            byte = np.where(at < self.sizes, self.data[self.starts + at], 0)
            if ((byte >= 0x80) != (at < self.sizes - 1)).any():
                return None
            # Protobuf writers end no number in a zero byte, and put only the sign in a tenth.
            if at and ((byte == 0) & (at < self.sizes)).any():
                return None
            if at == 9 and (byte > 1).any():
                return None
            values |= (byte & 0x7F).astype(np.uint64) << np.uint64(7 * at)
        return values.view(np.int64)

    def is_constant(self) -> bool:
        rows = self.rows()
        return rows is not None and bool((rows == rows[0]).all())


class _Found(NamedTuple):
    """The values of some entries."""

    hits: np.ndarray  # which of the entries
    starts: np.ndarray
    sizes: np.ndarray | int


def read_columns(chunk: Chunk) -> dict[str, Column] | None:
    """Each key's column, if every record has the same keys, each with one string, one integer, or floats.

    A list of integers is accepted only where it is the same in all records. Callers parse one record by the general
    path, which vouches for such lists.
    """
    entries = _find_entries(chunk) if chunk.size >= FEWEST_RECORDS else None
    if entries is None:
        return None
    data, count = chunk.data, chunk.size
    words = at_every_byte(data, "<u8")
    rows, positions = np.tile(np.arange(count), len(entries)), entries.ravel()
    leads, is_left = words[positions], np.ones(entries.size, bool)
    columns: dict[str, Column] = {}
    for _ in range(_MOST_TEMPLATES):
        # An entry's bytes before its value fix its key, kind and size, so a byte comparison parses all that match.
        first = int(is_left.argmax())
        template = _parse_entry(data[positions[first] : positions[first] + SLACK - 8].tobytes())
        if template is None:
            return None
        key, kind, prefix, size = template
        if key in columns and kind == "bytes_list":  # strings of a second size, and so perhaps of many
            found = _strings_under(key, data, positions, np.flatnonzero(is_left))
            if found is None:
                return None
        else:
            hits = np.flatnonzero(leads == leads[first])
            for at in range(8, prefix, 8):
                at = min(at, prefix - 8)
                hits = hits[words[positions[hits] + at] == words[positions[first] + at]]
            found = _Found(hits, positions[hits] + prefix, size)
        if key not in columns:
            columns[key] = Column(kind, data, np.zeros(count, np.int64), np.zeros(count, np.int64))
        column, records = columns[key], rows[found.hits]
        if column.kind != kind:
            return None
        column.starts[records], column.sizes[records] = found.starts, found.sizes
        is_left[found.hits] = False
        if not is_left.any():
            complete = len(columns) == len(entries) and all(map(_is_sound, columns.values()))
            return columns if complete else None
    return None


def _strings_under(key: str, data: np.ndarray, positions: np.ndarray, among: np.ndarray) -> _Found | None:
    """Those ``among`` the entries that have this key, if each is canonical and holds one byte string."""
    entries = _open_field(data, positions[among])
    names = _open_field(data, entries[0]) if entries else None
    if entries is None or names is None or (names[1] >= entries[1]).any():
        return None
    spelled = key.encode()
    hits = np.flatnonzero(names[1] - names[0] == len(spelled))
    for at, byte in enumerate(spelled):
        hits = hits[data[names[0][hits] + at] == byte]
    starts, ends = names[1][hits], entries[1][hits]
    for tag in (0x12, 0x0A, 0x0A):  # the feature, its list of strings, and the string
        opened = _open_field(data, starts, tag)
        if opened is None or (opened[1] != ends).any():
            return None
        starts = opened[0]
    return _Found(among[hits], starts, ends - starts)


def _is_sound(column: Column) -> bool:
    if not column.sizes.all():
        return False
    if column.kind != "int64_list":
        return True
    longest = int(column.sizes.max())
    if longest == 1:
        return bool(column.data[column.starts].max() < 0x80)
    return column.integers() is not None or column.is_constant()


def _find_entries(chunk: Chunk) -> np.ndarray | None:
    """The position of entry k of record i at [k, i], if all records have equally many."""
    ends = chunk.starts + chunk.lengths
    opened = _open_field(chunk.data, chunk.starts)
    if opened is None or (opened[1] != ends).any():
        return None
    cursors, steps = opened[0], []
    lengths = at_every_byte(chunk.data[1:], "<u2")
    while (cursors < ends).all():
        steps.append(cursors)
        # The tags and lengths that this believes are checked against the templates.
        sizes = _field_sizes().take(lengths[cursors])
        opened = (cursors, cursors + sizes) if sizes.all() else _open_field(chunk.data, cursors)
        if opened is None:
            return None
        cursors = opened[1]
    return np.array(steps) if steps and (cursors == ends).all() else None


@lru_cache(maxsize=None)
def _field_sizes() -> np.ndarray:
    """A field's whole size by the two bytes after its tag, or 0 where its length takes more than those."""
    sizes = np.zeros((256, 256), np.int16)
    sizes[:, :128] = 2 + np.arange(128)
    sizes[:128, 128:] = 3 + np.arange(128 * 128).reshape(128, 128)
    return sizes.ravel()


def _open_field(data: np.ndarray, positions: np.ndarray, tag: int = 0x0A) -> tuple[np.ndarray, np.ndarray] | None:
    """The start and end of the contents of the length-delimited field with this tag at each position."""
    word = at_every_byte(data, "<u4")[positions].astype(np.int64)
    second = word >> 15 & 1
    third = word >> 23 & second
    if ((word & 0xFF != tag) | (word >> 31 & third != 0)).any():
        return None
    length = word >> 8 & 0x7F | (word >> 9 & 0x3F80) * second | (word >> 10 & 0x1FC000) * third
    if (length < (second << 7) << 7 * third).any():  # a length padded with zero bytes
        return None
    starts = positions + 2 + second + third
    return starts, starts + length


def _parse_entry(entry: bytes) -> tuple[str, str, int, int] | None:
    """The key, kind, bytes before the value and size of the value, if the entry is canonical and has one value."""
    try:
        at, end = _contents(entry, 0, 0x0A)
        start, at = _contents(entry, at, 0x0A)
        key = entry[start:at].decode()
        at, feature_end = _contents(entry, at, 0x12)
        kind = _KINDS[entry[at]]
        at, list_end = _contents(entry, at, entry[at])
        at, value_end = _contents(entry, at, 0x0A)
    except (LookupError, ValueError):
        return None
    if not end == feature_end == list_end == value_end > at:
        return None
    if kind == "float_list" and (end - at) % 4:
        return None
    return key, kind, at, end - at


def _contents(entry: bytes, at: int, tag: int) -> tuple[int, int]:
    if entry[at] != tag:
        raise ValueError
    length = 0
    for step in range(3):
        byte = entry[at + 1 + step]
        length |= (byte & 0x7F) << 7 * step
        if byte < 0x80 and (byte or not step):
            return at + 2 + step, at + 2 + step + length
        if not byte:
            break
    raise ValueError
