"""The records that have something in common, in memory that does not grow with them."""

from __future__ import annotations

from typing import Sequence

from tf1pipe.tools.selection.positions import Positions

_MOST_NUMBERS = 50


class Sightings:
    """How many records have something, and the numbers of the first few."""

    def __init__(self) -> None:
        self.count = 0
        self.numbers: list[int] = []

    def add(self, number: int) -> None:
        self.count += 1
        if len(self.numbers) < _MOST_NUMBERS:
            self.numbers.append(number)

    @property
    def is_whole(self) -> bool:
        return self.count == len(self.numbers)

    @property
    def listed(self) -> str:
        """For ``--records``."""
        return str(Positions.of(self.numbers, "records"))

    @property
    def which(self) -> str:
        """The records that are :attr:`listed`."""
        if not self.is_whole:
            return f"the first {len(self.numbers)}"
        return "it" if self.count == 1 else "them"

    @classmethod
    def joined(cls, parts: Sequence[Sightings]) -> Sightings:
        """A record that is in several parts may count more than once."""
        whole = cls()
        for number in sorted({number for part in parts for number in part.numbers}):
            whole.add(number)
        whole.count += sum(part.count - len(part.numbers) for part in parts)
        return whole
