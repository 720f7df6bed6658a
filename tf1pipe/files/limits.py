"""Sizes beyond which a record or a picture is refused before memory is taken, and how much is read at once."""

from __future__ import annotations

from typing import NamedTuple


class Limits(NamedTuple):
    record_bytes: int = 1 << 30
    pixels: int = 150_000_000
    chunk_bytes: int = 2 << 20


DEFAULT_LIMITS = Limits()
