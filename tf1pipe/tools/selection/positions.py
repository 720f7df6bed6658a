"""Sets of record numbers, kept as runs however many they hold."""

from __future__ import annotations

import bisect
import numbers
import re
import sys
from dataclasses import dataclass, field
from typing import Any, Iterable, Sequence

import numpy as np

from tf1pipe.errors import UsageError

NO_END = sys.maxsize

_ITEM = re.compile(r"([1-9]\d{0,17})(?:([-:\u2013])([1-9]\d{0,17})?)?")


@dataclass(frozen=True)
class Positions:
    """Positions from 0 over the whole input. People type them, and read them, as numbers from 1."""

    runs: tuple[range, ...] = ()  # rising, and apart
    furthest_start: int = field(default=-1, compare=False)  # of the numbers and ranges as they were given

    @classmethod
    def parse(cls, text: str) -> Positions:
        """From numbers such as ``7,21-40,90-``."""
        runs = []
        for item in re.sub(r"\s*([-:\u2013,])\s*", r"\1", text.strip()).rstrip(",").split(","):
            match = _ITEM.fullmatch(item)
            run = range(0)
            if match:
                first, dash, last = match.groups()
                run = range(int(first) - 1, int(last or NO_END) if dash else int(first))
            if not run:
                raise UsageError(f"expected record numbers from 1, such as 7,21-40,90-; not {text!r}")
            runs.append(run)
        return cls.joined(runs)

    @classmethod
    def of(cls, given: Any, name: str) -> Positions:
        """From what a program passes as the argument ``name``: a position, a range or a list of positions."""
        if isinstance(given, range) and given and 0 <= given[0] <= given[-1]:
            return cls((range(given[0], given[-1] + 1, abs(given.step)),), given[0])
        listed = list(given) if np.iterable(given) and not isinstance(given, range) else [given]
        if not listed or not all(map(_is_position, listed)):
            raise UsageError(f"{name} must be rising positions from 0, such as range(10, 20), not {given!r:.80}.")
        return cls.joined(range(int(at), int(at) + 1) for at in listed)

    @classmethod
    def joined(cls, runs: Iterable[range]) -> Positions:
        """From runs without gaps, which may overlap and come in any order."""
        apart: list[range] = []
        start = -1
        for start, stop in sorted((run.start, run.stop) for run in runs):
            if apart and start <= apart[-1].stop:
                apart[-1] = range(apart[-1].start, max(stop, apart[-1].stop))
            else:
                apart.append(range(start, stop))
        return cls(tuple(apart), start)

    @classmethod
    def union(cls, parts: Sequence[Positions]) -> Positions:
        """Of several that were parsed."""
        runs = cls.joined(run for part in parts for run in part.runs).runs
        return cls(runs, max((part.furthest_start for part in parts), default=-1))

    @property
    def stop(self) -> int:
        """The position after the last one, or ``NO_END``."""
        return self.runs[-1].stop if self.runs else 0

    @property
    def needed(self) -> int:
        """How many records there must be for every number that was named to exist."""
        return self.furthest_start + 1 if self.stop >= NO_END else self.stop

    def mask(self, start: int, count: int) -> np.ndarray:
        """Which of ``count`` positions from ``start`` on are among these."""
        found = np.zeros(count, bool)
        for at in range(bisect.bisect_right(self._stops, start), len(self.runs)):
            run = self.runs[at]
            if run.start >= start + count:
                break
            first = run.start - start if run.start >= start else (run.start - start) % run.step
            found[first : min(run.stop - start, count) : run.step] = True
        return found

    def __post_init__(self) -> None:
        self._stops: list[int]
        object.__setattr__(self, "_stops", [run.stop for run in self.runs])

    def __str__(self) -> str:
        return ",".join(map(_spelled, self.runs))


def _is_position(value: object) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool) and int(value) >= 0


def _spelled(run: range) -> str:
    if run.stop == run.start + 1:
        return str(run.stop)
    steps = f" in steps of {run.step}" if run.step > 1 else ""
    return f"{run.start + 1}-{'' if run.stop >= NO_END else run.stop}{steps}"
