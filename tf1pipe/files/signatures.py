"""The leading bytes that give away a TFRecord frame or a picture."""

from __future__ import annotations

import re

import google_crc32c
import numpy as np

HEADER = 12  # of a frame: an 8-byte length and its checksum
CRC_MASK = 0xA282EAD8
FIRST_TWO_BYTES = (b"\xff\xd8", b"\x89P", b"BM", b"GI", b"RI", b"II", b"MM")  # of the picture formats

_SIGNATURE = re.compile(
    rb"(?s)(?P<jpeg>\xff\xd8\xff[\xc0-\xff])|(?P<png>\x89PNG\r\n\x1a\n)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)"
    rb"|(?P<bmp>BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0)|(?P<tiff>II[*+]\0|MM\0[*+])"
)


def masked_crc(data: bytes | np.ndarray) -> int:
    """The checksum that a frame stores for ``data``."""
    crc: int = google_crc32c.value(data)
    return ((crc >> 15 | crc << 17) + CRC_MASK) & 0xFFFFFFFF


def is_header(data: bytes) -> bool:
    """Whether ``data`` starts with a length and that length's checksum."""
    return len(data) >= HEADER and masked_crc(data[:8]) == int.from_bytes(data[8:12], "little")


def sniff_format(data: bytes) -> str | None:
    """The picture format that the leading bytes announce."""
    match = _SIGNATURE.match(data)
    return match.lastgroup if match else None
