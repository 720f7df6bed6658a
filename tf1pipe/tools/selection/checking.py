"""Whether the files have what a selection names, found out before any work begins."""

from __future__ import annotations

import difflib
from functools import partial
from typing import Callable, Iterator, Sequence

from tf1pipe.errors import DataError, Place, counted, printable, warn
from tf1pipe.files.sources import Source
from tf1pipe.formats.reading import read_chunks
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.positions import Positions
from tf1pipe.tools.selection.tags import Tag, tags_in

_MOST_KEPT, _MOST_LISTED = 10_000, 30  # different labels


def check_selection(selection: Selection, sources: Sequence[Source], decoder: Decoder, lenient: bool = False) -> None:
    """Refuse a number past the end, a label that nothing has, and a selection that leaves no record.

    With ``lenient``, only the last is an error, and the others are warnings. A range that begins inside the files and
    ends after them always is one. The files are read only until all that was named has been seen.
    """
    if selection.takes_all:
        return
    place = Place(sources[0].path) if len(sources) == 1 else None
    if selection.labels and decoder.schema.label is None:
        raise DataError("no record matches a label, as none were found.", "Name their key with --label-key.", place)
    _warn_of_two_meanings(selection, decoder)
    survey = _survey(selection, sources, decoder)
    if survey is not None:
        survey.judge("it has" if place else f"the {len(sources)} files have", place, lenient)


def _survey(selection: Selection, sources: Sequence[Source], decoder: Decoder) -> Survey | None:
    """None if the files are damaged or empty, which the work itself reports in its turn."""
    survey = Survey(selection)
    try:
        for chunk in (chunk for source in sources for chunk in read_chunks(source, decoder.limits)):
            survey.add(chunk.size, partial(tags_in, decoder, chunk))
            if survey.has_seen_enough():
                break
    except DataError:
        return None
    return survey if survey.records else None


class Survey:
    """What has been seen of the things that a selection names."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.records, self.has_match = 0, False
        self._unseen = set(selection.labels)
        self._tags: set[Tag] = set()

    def add(self, count: int, read_tags: Callable[[], Sequence[list[Tag] | DataError]]) -> None:
        """The next ``count`` records. Their labels are read only while they can tell something new."""
        mask = self.selection.by_position(self.records, count)
        self.records += count
        if not self.selection.labels:
            self.has_match = self.has_match or bool(mask.any())
        elif self._unseen or (mask.any() and not self.has_match):
            for is_chosen, tags in zip(mask.tolist(), read_tags()):
                if not isinstance(tags, DataError):
                    self._note(tags, is_chosen)

    def judge(self, they_have: str, place: Place | None, lenient: bool = False) -> None:
        total = f"{they_have} {counted(self.records, 'record')}"
        for fault in self._faults(total):
            if not (lenient and self.has_match):
                raise fault.at(place)
            warn(str(fault.at(place)))
        for positions in filter(None, (self.selection.records, self.selection.excluded)):
            if positions.furthest_start < self.records < positions.needed:
                warn(str(DataError(f"the range ends after the last record: {total}.", place=place)))

    def _note(self, tags: list[Tag], is_chosen: bool) -> None:
        if len(self._tags) < _MOST_KEPT:
            self._tags.update(tags)
        if self.selection.by_label(tags):
            self._unseen.difference_update(*tags)
            self.has_match = self.has_match or is_chosen

    def has_seen_enough(self) -> bool:
        selection = self.selection
        needed = max(selection.excluded.needed, selection.records.needed if selection.records else 0)
        return self.has_match and not self._unseen and self.records >= needed

    def _faults(self, total: str) -> Iterator[DataError]:
        selection = self.selection
        for verb, positions in (("Choose", selection.records or Positions()), ("Exclude", selection.excluded)):
            if positions.furthest_start >= self.records:
                number = positions.furthest_start + 1
                cause = f"no record matches the number {number} (position {number - 1} in Python): {total}."
                yield DataError(cause, f"{verb} numbers from 1 to {self.records}.")
        for label in sorted(self._unseen):
            yield DataError(f"no record matches the label {label!r}.", self._labels_there_are(label, total))
        if not self.has_match:
            cause = "those with the label are not among the numbers" if selection.labels else "all are excluded"
            yield DataError(f"no record matches the choice: {cause}.", f"Choose more; {total}.")

    def _labels_there_are(self, asked: str, total: str) -> str:
        if not self._tags:
            return "The labels are arrays, empty or absent. --label-key names another key."
        tags = sorted(self._tags, key=_in_order)
        listed = ", ".join(name if value == name else f"{value} ({name})" for value, name in tags[:_MOST_LISTED])
        more = " and more, which 'tf1pipe inspect' counts" if len(tags) > _MOST_LISTED else ""
        names = {name.lower(): name for _, name in tags if not name.isdecimal()}
        near = "".join(f" Did you mean {names[name]!r}?" for name in difflib.get_close_matches(asked.lower(), names, 1))
        return printable(f"{total.capitalize()}, with the labels {listed}{more}.{near}")


def _in_order(tag: Tag) -> tuple[int, str]:
    return (int(tag.value), tag.name) if tag.value.isdecimal() else (-1, tag.value)


def _warn_of_two_meanings(selection: Selection, decoder: Decoder) -> None:
    """Classes that are named by digits need not have those digits as their ids."""
    names = {str(id_): name for id_, name in decoder.schema.class_names.items()}
    for id_, name in names.items():
        if name in selection.labels and name != id_ and name in names:
            warn(f"{name!r} is the name of class {id_} and the number of class {names[name]!r}. Both are chosen.")
