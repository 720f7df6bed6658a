"""The fast path for small PNGs with one header: Pillow unfilters their rows as one tall picture.

Alone, such a picture costs several times more in calls than in pixels. Anything odd is declined, and left to
:func:`tf1pipe.formats.pictures.decoding.decode_picture`, which is also the oracle in the tests.
"""

from __future__ import annotations

import struct
import zlib
from typing import Iterable

import numpy as np

from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.formats.pictures.png_blocks import plain_stream, read_png

_HEADER_BLOCK = b"\0\0\0\x0dIHDR"
_ZLIB_HEADER = b"\x78\x01"
_MOST_BYTES = 0xFFFF  # in one stored block
_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}


def suits_a_strip(picture: Picture) -> bool:
    """If so, every PNG that shares its first ``AFTER_HEADER`` bytes opens with the same shape and dtype."""
    height, width, channels = picture.shape
    if picture.format != "png" or not picture.data.startswith(_HEADER_BLOCK, 8):
        return False
    return (height + 1) * (1 + width * channels) <= _MOST_BYTES and read_png(picture.data).plain_mode is not None


def decode_strip(pngs: Iterable[bytes], shape: tuple[int, int, int]) -> np.ndarray | None:
    """The pictures on a leading axis, or None if any is odd. All start as one that :func:`suits_a_strip`."""
    from PIL import Image

    height, width, channels = shape
    row_bytes, mode = 1 + width * channels, _MODES[channels]
    # Pillow reads only compressed rows, so each picture becomes a block of the kind that is stored as it is.
    # A first row is filtered against zeros, so a black row goes before it.
    size = (height + 1) * row_bytes
    lead, parts = struct.pack("<BHH", 0, size, size ^ 0xFFFF) + bytes(row_bytes), [_ZLIB_HEADER]
    for data in pngs:
        rows = _inflate(data, height * row_bytes)
        if rows is None:
            return None
        parts += lead, rows
    count = len(parts) // 2
    try:
        strip = Image.frombytes(mode, (width, count * (height + 1)), b"".join(parts), "zip", mode)
    except ValueError:  # a row names a filter that there is not
        return None
    return np.frombuffer(strip.tobytes(), np.uint8).reshape(count, height + 1, width, channels)[:, 1:]


def _inflate(data: bytes, size: int) -> bytes | None:
    """The filtered rows, if there are just so many bytes of them and they match the stream's checksum."""
    stream, inflater = plain_stream(data), zlib.decompressobj()
    if stream is None:
        return None
    try:
        rows = inflater.decompress(stream, size + 1)
    except zlib.error:
        return None
    return rows if inflater.eof and len(rows) == size else None
