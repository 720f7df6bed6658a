"""One relabelling. The records are read twice: to learn their classes and meet their lines, and then to be copied."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import Iterable, Iterator, Sequence

from tf1pipe.errors import DataError, Place, counted, warn
from tf1pipe.files.sources import Source
from tf1pipe.formats.example.features import parse_example
from tf1pipe.formats.example.json_values import Json
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.infer.class_names import names_by_file, schema_of_file
from tf1pipe.tools.convert.relabel.classes import Classes, Tally
from tf1pipe.tools.convert.relabel.edited_list import EditedList, Line
from tf1pipe.tools.convert.relabel.editing import Editor, flat, folder_of, is_per_object, texts_of
from tf1pipe.tools.convert.relabel.origin import Origin, manifest_beside
from tf1pipe.tools.convert.relabel.outcome import Outcome
from tf1pipe.tools.dump.names import LABELS, label_folder
from tf1pipe.tools.dump.pages import label_words
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.reading import Stored, read_stored

_MOST_NOTED = 3  # doubts of one kind


class _Fate(IntEnum):
    AS_DUMPED = 0
    MAY_CHANGE = 1  # its line is not spelt as the dump's
    GONE = 2
    UNLISTED = 3  # it has no line, and stays


class Relabelling:
    def __init__(self, path: str, label_column: str | None, keeps_unlisted: bool) -> None:
        path = os.path.join(path, LABELS) if os.path.isdir(path) else path
        self.inputs = [path, manifest_beside(path)]
        self.outcome = Outcome()
        self._list, self._keeps_unlisted = EditedList(path, label_column), keeps_unlisted
        self._fates = bytearray()  # by position
        self._notes: dict[str, set[str]] = defaultdict(set)

    def apply(self, sources: Sequence[Source], decoder: Decoder, chosen: Iterable[Stored]) -> Iterator[Stored]:
        origin, outcome = Origin(self._list.path, sources), self.outcome
        # Files that disagree about their class names are each understood by their own.
        groups = {source.path: source.path if names_by_file(decoder.schema) else "" for source in sources}
        decoders = {group: _decoder_of(decoder, group) for group in groups.values()}
        tallies = {group: Tally(not is_per_object(decoder.schema)) for group in decoders}
        for record in read_stored(Selection(), decoder, sources):
            group = groups[record.place.path]
            self._fates.append(self._meet(record, origin, decoders[group], tallies[group]))
        self._check_end(origin)
        classes = {group: Classes(tallies[group], one.schema.class_names) for group, one in decoders.items()}
        outcome.not_chosen = len(self._fates)
        for record in chosen:
            outcome.not_chosen -= 1
            fate, group = self._fates[record.position], groups[record.place.path]
            if fate == _Fate.GONE:
                outcome.gone.add(record.position)
            elif fate == _Fate.MAY_CHANGE:
                yield self._edited(record, decoders[group], classes[group])
            else:
                if not record.fault:
                    (outcome.same if fate == _Fate.AS_DUMPED else outcome.unlisted).add(record.position)
                yield record
        outcome.warn_of_doubts(self._list.path, origin.is_known, len(self._fates))

    def _meet(self, record: Stored, origin: Origin, decoder: Decoder, tally: Tally) -> _Fate:
        line, entry = self._list.line_of(record.position), origin.entry_of(record.position)
        if entry:
            origin.check_place(entry, record.place)
        elif line and origin.is_known:
            remedy = "Correct the name. To go by the numbers alone, copy the list to another folder."
            raise line.error(f"record {record.position + 1} is unknown: the dump does not hold it.", remedy)
        try:
            example = parse_example(record.payload)
            label = decoder.label(example)
        except DataError as error:
            if entry:
                raise origin.mismatch(entry, f"was read, and now {error.cause.rstrip('.')}") from None
            return _Fate.MAY_CHANGE if line else self._fate_without_line(record, origin, entry)
        is_array = decoder.has_array_label(label)
        words, as_json = (None, None) if is_array else label_words(label)
        if entry:
            origin.check_content(entry, example, as_json)
        if label is not None:
            tally.add(flat(label), texts_of(decoder.schema, example), is_array)
        if line is None:
            return self._fate_without_line(record, origin, entry)
        folder = folder_of(line) if label is not None else ""
        is_in_place = not folder or folder == label_folder(decoder.label_names(example, label))
        return _Fate.AS_DUMPED if is_in_place and line.words == words else _Fate.MAY_CHANGE

    def _fate_without_line(self, record: Stored, origin: Origin, entry: Json | None) -> _Fate:
        """A line can be gone only if there was one. A dump that was killed may not have written its last."""
        had_none = origin.is_known and entry is None
        may_have_had_none = origin.is_unfinished and record.position > self._list.positions[-1]
        return _Fate.UNLISTED if had_none or may_have_had_none or self._keeps_unlisted else _Fate.GONE

    def _check_end(self, origin: Origin) -> None:
        count = len(self._fates)
        origin.check_end(count)
        line = self._list.first_from(count)
        if line:
            cause = f"this record is unknown: the input has {counted(count, 'record')}."
            raise line.error(cause, "Correct the name, or pass all the files that were dumped.")

    def _edited(self, record: Stored, decoder: Decoder, classes: Classes) -> Stored:
        """A fault of the record is passed on, for ``--skip-bad`` to decide. A fault of its line ends the job."""
        try:
            decoder.label(parse_example(record.payload))
        except DataError as error:
            return record._replace(fault=error.at(record.place))
        line = self._list.line_of(record.position)
        assert line is not None
        editor = Editor(decoder, classes, line, partial(self._note, line), self._list.has_labels)
        payload = editor.edited(record.position, record.payload)
        (self.outcome.same if payload == record.payload else self.outcome.changed).add(record.position)
        return record._replace(payload=payload)

    def _note(self, line: Line, kind: str, text: str) -> None:
        noted = self._notes[kind]
        if text not in noted and len(noted) < _MOST_NOTED:
            noted.add(text)
            more = " Any more of this kind are not named." if len(noted) == _MOST_NOTED else ""
            warn(f"{Place(line.path)}: {line.says(text)}{more}")


def _decoder_of(decoder: Decoder, path: str) -> Decoder:
    return decoder._replace(schema=replace(schema_of_file(decoder.schema, path), _watch=None))
