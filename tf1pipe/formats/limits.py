"""Sizes beyond which a record or a picture is refused before memory is taken."""

from __future__ import annotations

from typing import NamedTuple


class Limits(NamedTuple):
    record_bytes: int = 1 << 30
    pixels: int = 150_000_000


DEFAULT_LIMITS = Limits()
