"""Arrays to JPEG, PNG and NPY bytes."""

from __future__ import annotations

import io
import re
import struct
import zlib
from typing import TYPE_CHECKING, Any, Sequence

import numpy as np

if TYPE_CHECKING:
    from PIL import Image

# Without chroma subsampling, small pictures keep their colours.
JPEG_SETTINGS = {"quality": 95, "subsampling": 0}
JPEG_LONGEST_SIDE = 65500

_RESTART = re.compile(rb"\xff[\xd0-\xd7]")
_STRIP_PIXELS = 1 << 18


def to_pillow(array: np.ndarray) -> Image.Image:
    """A Pillow image of a uint8 array with one to four channels, or none."""
    from PIL import Image

    return Image.fromarray(array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array)


def encode_jpeg(array: np.ndarray) -> bytes:
    return _save(to_pillow(array), "JPEG", **JPEG_SETTINGS)


def encode_jpegs(arrays: Sequence[np.ndarray] | np.ndarray) -> list[bytes]:
    """The bytes of :func:`encode_jpeg` for each of several pictures of one shape.

    For small pictures most of the time goes on setting up the encoder. So they are stacked into one tall JPEG with a
    restart marker after each. A restart resets the encoder, so the data between two markers is that picture's own.
    """
    height, width = arrays[0].shape[:2]
    padded = -(-height // 8) * 8
    per_strip = min(JPEG_LONGEST_SIDE // padded, _STRIP_PIXELS // (padded * width))
    if per_strip < 4 or len(arrays) < 4:
        return [encode_jpeg(array) for array in arrays]
    first = encode_jpeg(arrays[0])
    header = first[: _scan_start(first)]
    encoded = []
    for start in range(0, len(arrays), per_strip):
        stack = np.asarray(arrays[start : start + per_strip])
        # The encoder fills a picture's last blocks with copies of its last row.
        rows = stack if padded == height else stack[:, np.minimum(np.arange(padded), height - 1)]
        strip = to_pillow(rows.reshape(-1, *rows.shape[2:]))
        data = _save(strip, "JPEG", restart_marker_rows=padded // 8, **JPEG_SETTINGS)
        scans = _RESTART.split(data[_scan_start(data) : -2])
        if len(scans) != len(stack):  # Pillow before 10.2 writes no restart markers
            return [encode_jpeg(array) for array in arrays]
        encoded += [b"".join((header, scan, b"\xff\xd9")) for scan in scans]
    return encoded


def encode_png(array: np.ndarray) -> bytes:
    """A uint8 or uint16 array with one to four channels, exactly."""
    if array.dtype == np.uint8:
        return _save(to_pillow(array), "PNG")
    # Pillow cannot write 16-bit colour.
    height, width = array.shape[:2]
    colour = (0, 4, 2, 6)[array.size // (height * width) - 1]
    rows = np.pad(array.astype(">u2").reshape(height, -1).view(np.uint8), ((0, 0), (1, 0)), "constant")
    blocks = [b"IHDR" + struct.pack(">IIBB3x", width, height, 16, colour), b"IDAT" + zlib.compress(rows.tobytes())]
    framed = [struct.pack(">I", len(b) - 4) + b + struct.pack(">I", zlib.crc32(b)) for b in [*blocks, b"IEND"]]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def encode_palette_png(indices: np.ndarray, palette: Sequence[int]) -> bytes:
    """A uint8 array as exact indices that a viewer shows in colour."""
    image = to_pillow(indices)
    image.putpalette(palette)
    return _save(image, "PNG")


def encode_npy(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, np.array(array, order="C"), allow_pickle=False)
    return file.getvalue()


def _save(image: Image.Image, name: str, **settings: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, name, **settings)
    return file.getvalue()


def _scan_start(jpeg: bytes) -> int:
    at, marker = 2, 0
    while marker != 0xDA:
        marker = jpeg[at + 1]
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4], "big")
    return at
