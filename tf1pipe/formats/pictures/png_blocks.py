"""The blocks of a PNG file that make its pixels.

libpng, and so TensorFlow, passes over metadata that is damaged or huge, where Pillow refuses the picture. Pillow in
turn misses some damage to the pixels. So Pillow is given these blocks alone, and that damage is looked for here.
"""

from __future__ import annotations

import struct
import zlib
from typing import NamedTuple

AFTER_HEADER = 33  # the offset that follows the signature and the header block

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_END = b"\0\0\0\0IEND\xaeB`\x82"
_FRAME = 12  # bytes around a block's contents: its length, name and checksum
_PALETTE = 3
_STORED_CHANNELS = {0: 1, 2: 3, _PALETTE: 1, 4: 2, 6: 4}
_BITS = {0: (1, 2, 4, 8, 16), 2: (8, 16), _PALETTE: (1, 2, 4, 8), 4: (8, 16), 6: (8, 16)}
_MODES = {0: "L", 2: "RGB", 4: "LA", 6: "RGBA"}
_COLOUR_KEY_BYTES = {0: 2, 2: 6}
# The first row and column of each pass, and its steps.
_INTERLACED = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]
_PIECE = 1 << 24


class Png(NamedTuple):
    height: int
    width: int
    bits: int
    colour_type: int
    is_interlaced: bool
    head: list[memoryview]  # the header, and the palette and transparency if there are any
    pixels: list[memoryview]
    has_transparency: bool
    is_well_formed: bool  # libpng insists on the end block, and on knowing each block that is marked as needed

    @property
    def has_palette(self) -> bool:
        return self.colour_type == _PALETTE

    @property
    def channels(self) -> int:
        """Once decoded."""
        if self.has_palette:
            return 4 if self.has_transparency else 3
        return _STORED_CHANNELS[self.colour_type]

    @property
    def plain_mode(self) -> str | None:
        """Pillow's mode, if the rows are in order and hold just that mode's bytes."""
        if self.bits != 8 or self.is_interlaced or self.has_transparency:
            return None
        return _MODES.get(self.colour_type)

    def stream(self) -> bytes:
        """The compressed rows."""
        return b"".join([block[8:-4] for block in self.pixels])

    def without_metadata(self) -> bytes:
        return b"".join([_SIGNATURE, *self.head, *self.pixels, _END])

    def check_pixels(self, ends_in_black: bool) -> None:
        """Raise at damage that Pillow lets through: it reads no checksum here, and leaves missing rows black."""
        is_sound = all(map(_is_sound, self.pixels))
        if is_sound and not ends_in_black and not self.is_interlaced:
            return
        inflater, size = zlib.decompressobj(), 0
        stream = self.stream()
        needed = self._stream_size()
        while size <= needed and not inflater.eof:
            piece = inflater.decompress(stream, _PIECE)
            if not piece:
                break
            size, stream = size + len(piece), inflater.unconsumed_tail
        if size < needed:
            raise ValueError("some of its rows are missing")
        if not is_sound and not inflater.eof:  # at its end, zlib has checked the stream's own sum
            raise ValueError("its pixels do not match their checksum")

    def _stream_size(self) -> int:
        size, bits = 0, self.bits * _STORED_CHANNELS[self.colour_type]
        for top, left, down, across in _INTERLACED if self.is_interlaced else [(0, 0, 1, 1)]:
            rows, columns = len(range(top, self.height, down)), len(range(left, self.width, across))
            if columns:
                size += rows * (1 + (columns * bits + 7) // 8)
        return size


def read_png(data: bytes) -> Png:
    """Raises ValueError, LookupError or struct.error where the header is damaged."""
    before, pixels, is_well_formed = _split(data)
    header = before.get(b"IHDR", [memoryview(b"")])[0]
    if len(header) != _FRAME + 13 or not _is_sound(header):
        raise ValueError("its first block is damaged")
    width, height, bits, colour_type, is_interlaced = struct.unpack_from(">IIBB2x?", header, 8)
    if bits not in _BITS[colour_type]:
        raise ValueError("its first block is damaged")
    head = [header]
    transparency = list(filter(_is_sound, before.get(b"tRNS", ())))
    if colour_type == _PALETTE:
        if b"PLTE" not in before:
            raise ValueError("its palette is missing")
        head.append(before[b"PLTE"][0])
        sizes = range(1, (len(head[1]) - _FRAME) // 3 + 1)
        transparency = [block for block in transparency if len(block) - _FRAME in sizes]
    elif transparency:
        transparency = [block for block in transparency if len(block) - _FRAME == _COLOUR_KEY_BYTES.get(colour_type)]
    head += transparency[:1]
    return Png(height, width, bits, colour_type, is_interlaced, head, pixels, bool(transparency), is_well_formed)


def plain_stream(data: bytes) -> bytes | None:
    """The compressed rows of a PNG whose header is known to be sound, unless it has a transparency block."""
    if _holds_pixels_alone(data):
        return data[AFTER_HEADER + 8 : -_FRAME - 4]
    before, pixels, _ = _split(data)
    return None if b"tRNS" in before else b"".join([block[8:-4] for block in pixels])


def _holds_pixels_alone(data: bytes) -> bool:
    """Whether one block of pixels is all that stands between the header and the end, as in most small pictures."""
    start = (len(data) - AFTER_HEADER - 2 * _FRAME).to_bytes(4, "big", signed=True) + b"IDAT"
    return data.startswith(start, AFTER_HEADER) and data.endswith(_END)


def _split(data: bytes) -> tuple[dict[bytes, list[memoryview]], list[memoryview], bool]:
    """The blocks before the pixels by name, those of the pixels, and whether libpng accepts the arrangement."""
    view, at, are_known = memoryview(data), len(_SIGNATURE), True
    if _holds_pixels_alone(data):
        return {data[12:16]: [view[at:AFTER_HEADER]]}, [view[AFTER_HEADER:-_FRAME]], True
    before: dict[bytes, list[memoryview]] = {}
    pixels: list[memoryview] = []
    while at + 8 <= len(data):
        size, name = struct.unpack_from(">I4s", data, at)
        block = view[at : at + size + _FRAME]
        if name == b"IEND":
            return before, pixels, are_known and len(block) >= _FRAME and _is_sound(block)
        if not name.isalpha():
            break
        if name == b"IDAT":
            pixels.append(block)
        elif name[:1].isupper() and name != b"PLTE" and (name != b"IHDR" or name in before):
            are_known = False
        elif not pixels:
            if name == b"PLTE" and b"tRNS" in before and _has_palette(before):
                del before[b"tRNS"]  # it counts only after the palette
            before.setdefault(name, []).append(block)
        at += size + _FRAME
    return before, pixels, False


def _has_palette(before: dict[bytes, list[memoryview]]) -> bool:
    return before[b"IHDR"][0][17] == _PALETTE


def _is_sound(block: memoryview) -> bool:
    return zlib.crc32(block[4:-4]) == int.from_bytes(block[-4:], "big")
