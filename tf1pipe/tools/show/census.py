"""The classes and faults of a whole set, found without decoding a picture and in memory that does not grow with it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from typing import Mapping

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.schema.decode.decoder import Checked, Decoder
from tf1pipe.schema.decode.spans import Span
from tf1pipe.schema.infer.class_names import schema_of_file
from tf1pipe.schema.label_maps import LabelMap
from tf1pipe.tools.box_warnings import BoxCheck
from tf1pipe.tools.show.class_texts import MOST_CLASSES, ClassTexts
from tf1pipe.tools.show.marks import Standard, count_fault
from tf1pipe.tools.show.sightings import Sightings

_MOST_LEVELS = 100  # of a label with fractions. With more it is a quantity.


@dataclass
class ClassCount:
    first: int  # the position of its first record
    records: int = 0
    uses: int = 0  # a record may have it several times


class Census:
    def __init__(self, decoder: Decoder, boxes: BoxCheck, maps: Mapping[str, LabelMap]) -> None:
        self.schema, self._decoder, self._boxes = decoder.schema, decoder, boxes
        self.records = 0
        self.classes: dict[str, ClassCount] = {}
        self.has_more_classes = False
        self.has_measures = False
        self._has_fractions = False
        self._unused_names = dict(self.schema.class_names)
        self.texts = ClassTexts(self.schema, maps)
        self.unsound_boxes = Sightings()
        self.first_unsound_box: DataError | None = None

    def standard(self) -> Standard:
        return Standard(self._boxes.in_pixels, self.texts, self.texts.disagreements(), self.has_measures)

    def unused_names(self) -> list[str]:
        """The classes that the schema names and no record has."""
        return [name for _, name in sorted(self._unused_names.items()) if name not in self.classes]

    def add(self, span: Span) -> None:
        self.records += span.size
        decoder = self._decoder._replace(schema=schema_of_file(self.schema, span.chunk.source.path))
        is_plain = not (self.schema.label_text or self.schema.boxes)
        if span.is_uniform and is_plain and span.labels is None:
            return
        if span.is_uniform and is_plain and span.labels is not None and span.labels.ndim == 1:
            for label, row, count in zip(*np.unique(span.labels, return_index=True, return_counts=True)):
                (name,) = decoder.label_names(None, label)
                self._count(name, span.number + int(row), int(count), int(count))
                self._unused_names.pop(label.item(), None)
            return
        records = map(decoder.check, span.chunk.payloads()) if span.is_uniform else span.checked
        for row, record in enumerate(records):
            self._add_record(decoder, record, span, row)

    def _add_record(self, decoder: Decoder, record: Checked, span: Span, row: int) -> None:
        number, names = span.number + row, decoder.label_names(record.example, record.label)
        for name, uses in Counter(names).items():
            self._count(name, number, 1, uses)
        if names and self._unused_names:
            for label in np.ravel(np.asarray(record.label)).tolist():
                self._unused_names.pop(label, None)
        if self.schema.label_text:
            self.texts.add(span.chunk.source.path, record.example, record.label, number)
        fault = self._box_fault(record, len(names)) if self.schema.boxes else None
        if fault:
            self.unsound_boxes.add(number)
            self.first_unsound_box = self.first_unsound_box or DataError(fault, place=span.chunk.place(row))

    def _box_fault(self, record: Checked, labels: int) -> str | None:
        fault = self._boxes.fault_in(record)
        if fault:
            return fault
        boxes = self._decoder.boxes(record.example)
        return None if boxes is None else count_fault(self.schema, len(boxes), labels)

    def _count(self, name: str, first: int, records: int, uses: int) -> None:
        if name not in self.classes:
            self._open_class(name, first)
        if name in self.classes:
            self.classes[name].records += records
            self.classes[name].uses += uses

    def _open_class(self, name: str, first: int) -> None:
        if self.schema.label and "float" in str(self.schema.label.dtype) and re.match(r"-?\d+\.\d", name):
            self._has_fractions = True
        if self.has_measures or (self._has_fractions and len(self.classes) >= _MOST_LEVELS):
            self.has_measures = True
            self.classes.clear()
        elif len(self.classes) >= MOST_CLASSES:
            self.has_more_classes = True
        else:
            self.classes[name] = ClassCount(first)
