"""What reading one input has shown, as plain data."""

from __future__ import annotations

from typing import NamedTuple, Sequence

ENDLESS_BATCHES = 100  # the fewest that are read of an endless input, unless the user gives a number
READING_SECONDS = 20.0  # after which a reading is cut short, likewise


class Unproved(Exception):
    """The inputs differ, or cannot be compared. The text ends a sentence, and has no full stop."""


class Unreadable(Unproved):
    """An input fails, stands still or is empty."""


def count_batches(number: int) -> str:
    return f"{number:,} {'batch' if number == 1 else 'batches'}"


class Column(NamedTuple):
    """One of the values that an input gives."""

    tensors: tuple[str, ...]  # three for a batch of sparse ones
    dtype: str
    shape: tuple[int | None, ...] | None


class Reading(NamedTuple):
    sizes: list[int]  # of the batches
    digests: list[Sequence[int]]  # for each column, one a record
    ended: bool  # the input did, rather than the reading
    seconds: float  # from the first batch to the last, or else to the only one

    @property
    def records(self) -> int:
        return sum(self.sizes)


class Route(NamedTuple):
    """How records get from one list, of files or of rows, to the batches."""

    epochs: int | None
    shuffled_items: int  # how many of the list's items are shuffled together, afresh for each epoch
    shuffled_records: int  # how many records a shuffle keeps back
    shuffles_later: bool  # than the list, and so parts the records of a file, or blends the epochs
    seeds: tuple[tuple[int, int], ...]  # of its shuffles; none unless each has some


class Settings(NamedTuple):
    """What a graph says, where no reading of a limited length could be sure to show it."""

    routes: tuple[Route, ...]
    drops_last: bool
    shared_seeds: int  # the random operations that have the seed of another, so as to draw the same numbers
    is_parallel: bool
    is_cut: bool = False  # after a number of elements, whatever the epochs

    @property
    def blends_epochs(self) -> bool:
        """Whether a record may come before the last ones of the epoch before."""
        return self.is_parallel or any(route.shuffles_later for route in self.routes)


class Evidence(NamedTuple):
    columns: tuple[Column, ...]
    settings: Settings
    in_step: Reading  # with no shuffle, one thread, and the same random draws on both sides
    # As it is, but with each draw fixed: one epoch of the old input, and ``Terms.epochs`` of the new.
    shuffled: Reading | None
    timed: Reading  # as it is
    floats: Sequence[float]  # of the first batch in step, but with TensorFlow's graph optimiser on


class Terms(NamedTuple):
    """How the old input was read, and so how the new one is to be."""

    is_batched: bool
    is_ordered: bool
    pads: bool
    draws: bool  # its preprocessing is random
    batches: int  # the most to read in step
    epochs: int  # to read shuffled, or 0
    epoch_batches: int  # the most that those may take
    timed_batches: int
