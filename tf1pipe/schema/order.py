"""How to go through the records, for readers and for pipelines in the caller's graph."""

from __future__ import annotations

import numbers
from dataclasses import dataclass

from tf1pipe.errors import UsageError

SHUFFLE_RECORDS, SHUFFLE_BYTES = 10_000, 256 << 20  # the shuffle buffer holds whichever is less


def check_count(name: str, value: object, least: int = 1) -> None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least):
        raise UsageError(f"{name} must be a whole number of at least {least}, not {value!r}.")


@dataclass(frozen=True)
class Order:
    epochs: int | None = 1  # None for no end
    shuffle: bool = False
    seed: int | None = None
    batch_size: int | None = None

    def __post_init__(self) -> None:
        check_count("epochs", self.epochs)
        check_count("batch_size", self.batch_size)
        check_count("seed", self.seed, 0)
