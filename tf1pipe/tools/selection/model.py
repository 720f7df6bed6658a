"""What was asked for."""

from __future__ import annotations

from typing import Any, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import UsageError
from tf1pipe.tools.selection.positions import NO_END, Positions
from tf1pipe.tools.selection.tags import Tag


class Selection(NamedTuple):
    """A record is chosen if it is among ``records``, is not ``excluded``, and has one of the ``labels``."""

    records: Positions | None = None  # None for all
    excluded: Positions = Positions()
    labels: tuple[str, ...] = ()  # values or class names; none for any

    @classmethod
    def of(cls, records: Any = None, label: Any = None, exclude_records: Any = None) -> Selection:
        """From the arguments of ``load`` and ``show``."""
        chosen = None if records is None else Positions.of(records, "records")
        is_empty = exclude_records is None or (hasattr(exclude_records, "__len__") and not len(exclude_records))
        excluded = Positions() if is_empty else Positions.of(exclude_records, "exclude_records")
        return cls(chosen, excluded, () if label is None else _words(label))

    @property
    def takes_all(self) -> bool:
        return self == Selection()

    @property
    def stop(self) -> int:
        """No record from this position on is chosen."""
        return self.records.stop if self.records else NO_END

    def before(self, stop: int) -> Selection:
        """Without the records from position ``stop`` on."""
        runs = self.records.runs if self.records else (range(NO_END),)
        kept = tuple(range(run.start, min(run.stop, stop), run.step) for run in runs if run.start < stop)
        return self._replace(records=Positions(kept))

    def by_position(self, start: int, count: int) -> np.ndarray:
        """Which of ``count`` records from position ``start`` on are chosen, if their labels are."""
        kept = ~self.excluded.mask(start, count)
        return kept & self.records.mask(start, count) if self.records else kept

    def by_label(self, tags: Sequence[Tag]) -> bool:
        return not self.labels or any(value in self.labels or name in self.labels for value, name in tags)


def _words(label: Any) -> tuple[str, ...]:
    given = np.ravel(np.array(list(label) if isinstance(label, (set, frozenset, range)) else label, object))
    if not given.size:
        raise UsageError("label is an empty list, which no record matches. Pass None for every label.")
    return tuple(one.decode(errors="replace") if isinstance(one, bytes) else str(one) for one in given)
