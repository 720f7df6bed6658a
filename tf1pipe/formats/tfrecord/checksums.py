"""The masked CRC-32C of TFRecord frames, a whole buffer at a time."""

from __future__ import annotations

import struct
import sys
from functools import lru_cache
from importlib.util import find_spec

import google_crc32c
import numpy as np

from tf1pipe.files.signatures import CRC_MASK, HEADER, masked_crc

OVERHEAD = HEADER + 4  # with the payload's checksum

# Its releases for older Pythons are slow, so setup.py leaves it out there, as ``pip --no-deps`` does anywhere.
_HAS_FASTCRC = sys.version_info >= (3, 9) and find_spec("fastcrc") is not None
_ONES = 0xFFFFFFFF
_POLYNOMIAL = 0x82F63B78


def frame(payload: bytes) -> bytes:
    """A payload as it stands in a file."""
    length = struct.pack("<Q", len(payload))
    return b"".join([length, struct.pack("<I", masked_crc(length)), payload, struct.pack("<I", masked_crc(payload))])


def at_every_byte(data: np.ndarray, dtype: np.dtype | str) -> np.ndarray:
    """A view whose item i is the ``dtype`` value that starts at byte i, so that one index gathers many values."""
    dtype = np.dtype(dtype)
    return np.ndarray((max(len(data) - dtype.itemsize + 1, 0),), dtype, data, strides=(1,))


def sound_headers(data: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """For each frame position, whether its length matches its checksum."""
    digits = at_every_byte(data, "<u8")[frames].view("<u2").reshape(-1, 4)
    tables, crc = _length_tables(), np.full(len(frames), google_crc32c.value(bytes(8)), np.uint32)
    for place in range(4):
        digit = digits[:, place]
        if digit.any():
            crc ^= tables[2 * place][digit & 255] ^ tables[2 * place + 1][digit >> 8]
    return crc == _unmask(at_every_byte(data, "<u4")[frames + 8])


def all_payloads_sound(data: np.ndarray, frames: np.ndarray, ends: np.ndarray) -> bool:
    """Check the payloads of adjoining frames with one pass of the CRC.

    A CRC register that is fed its own value becomes zero, and stays zero over zeros. So the 16 bytes between two
    payloads are replaced by the register's expected value, eight zeros, and the four bytes that take a zero register
    to its starting state. The register is then zero at the end only if every payload was sound: one bad payload is
    always caught, and several cancel with the chance that one fools the checksum, 1 in 2**32.
    """
    words, longs, footers = at_every_byte(data, "<u4"), at_every_byte(data, "<u8"), ends - 4
    saved = longs[frames], words[frames + 8], words[footers]
    longs[frames], words[frames + 8], words[footers] = 0, _restart_word(), ~_unmask(saved[2])
    sound = _extend(_ONES, data[frames[0] : ends[-1]]) == _ONES
    longs[frames], words[frames + 8], words[footers] = saved
    return sound


def payload_sound(data: np.ndarray, start: int, end: int) -> bool:
    """Whether the payload of the frame ``data[start:end]`` matches its checksum."""
    return masked_crc(data[start + HEADER : end - 4]) == int.from_bytes(data[end - 4 : end].tobytes(), "little")


def _extend(crc: int, data: np.ndarray) -> int:
    """fastcrc takes a quarter of the time, and lets other threads run."""
    if not _HAS_FASTCRC:
        return int(google_crc32c.extend(crc, data))
    from fastcrc import crc32

    return crc32.iscsi(data.data, crc)


def _unmask(masked: np.ndarray) -> np.ndarray:
    rotated = masked - np.uint32(CRC_MASK)
    return rotated >> np.uint32(17) | rotated << np.uint32(15)


@lru_cache(maxsize=None)
def _length_tables() -> np.ndarray:
    """What each byte of a length adds to its CRC, which is linear in its input."""
    zero = google_crc32c.value(bytes(8))
    rows = [[google_crc32c.value(struct.pack("<Q", byte << 8 * at)) ^ zero for byte in range(256)] for at in range(8)]
    return np.array(rows, np.uint32)


@lru_cache(maxsize=None)
def _restart_word() -> int:
    """Run the register backwards from all ones for 32 bits."""
    register = _ONES
    for _ in range(32):
        register = ((register ^ _POLYNOMIAL) << 1 | 1) & _ONES if register >> 31 else register << 1
    return register
