"""What a relabelling did with each record, in counts and in words."""

from __future__ import annotations

from tf1pipe.errors import Place, counted, warn
from tf1pipe.tools.selection.positions import Positions

_MOST_RUNS = 10  # of record numbers that are spelt out
_ENOUGH = 10  # records, for a share of them to mean something


class Counted:
    """Rising positions: how many, and the first of them."""

    def __init__(self) -> None:
        self.count = 0
        self.last_run = range(0)
        self._earlier: list[range] = []

    def add(self, position: int) -> None:
        if self.count and position == self.last_run.stop:
            self.last_run = range(self.last_run.start, position + 1)
        else:
            if self.count and len(self._earlier) < _MOST_RUNS:
                self._earlier.append(self.last_run)
            self.last_run = range(position, position + 1)
        self.count += 1

    def __str__(self) -> str:
        """As ``--records`` takes them."""
        if len(self._earlier) == _MOST_RUNS:
            return f"{Positions(tuple(self._earlier))},..."
        return str(Positions((*self._earlier, self.last_run)))


class Outcome:
    def __init__(self) -> None:
        self.changed, self.same, self.gone, self.unlisted = Counted(), Counted(), Counted(), Counted()
        self.not_chosen = 0

    def lines(self) -> list[str]:
        found = [
            f"Changed {counted(self.changed.count, 'label')}{_which(self.changed)}.",
            f"Left out {counted(self.gone.count, 'record')} with no line{_which(self.gone)}.",
            f"Kept {counted(self.same.count, 'listed record')} unchanged.",
        ]
        if self.unlisted.count:
            found.append(f"Kept {counted(self.unlisted.count, 'unlisted record')} unchanged{_which(self.unlisted)}.")
        if self.not_chosen:
            found.append(f"Left out {counted(self.not_chosen, 'record')} by the choice of records or labels.")
        return found

    def warn_of_doubts(self, list_path: str, has_manifest: bool, total: int) -> None:
        """Without a manifest, only the counts can hint at a dump of some records, or of other ones."""
        place, listed = Place(list_path), self.changed.count + self.same.count
        if not self.changed.count and not self.gone.count:
            warn(f"{place} changes no label and leaves out no record. Check that your edits were saved to this file.")
        if has_manifest:
            return
        ends_early = self.gone.last_run.stop == total and len(self.gone.last_run) > 1
        if ends_early or self.gone.count > listed:
            cause = f"{place} has no line for {self.gone.count:,} of {counted(total, 'record')}, which are left out"
            warn(f"{cause}. If the dump held only some of the records, --keep-unlisted keeps the others.")
        if listed >= _ENOUGH and self.changed.count * 2 > listed:
            cause = f"{place} changes {self.changed.count:,} of {counted(listed, 'label')}"
            warn(f"{cause}. If that is not meant, check that the files are those of the dump, in the same order.")


def _which(records: Counted) -> str:
    return f" ({'record' if records.count == 1 else 'records'} {records})" if records.count else ""
