"""A record's boxes, and what is wrong with them or with its classes."""

from __future__ import annotations

from enum import Enum
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import counted
from tf1pipe.formats.pictures.boxes import about_box, are_in_pixels, box_fault
from tf1pipe.readers.record import Record
from tf1pipe.schema.infer import keys
from tf1pipe.schema.model import Schema
from tf1pipe.tools.show.class_texts import ClassTexts, Naming

CROWD = 8  # boxes in a picture; the names of more are drawn more sparingly


class Trouble(Enum):
    BOX = "Unsound box"
    CLASS = "Id and text differ"


class Fault(NamedTuple):
    trouble: Trouble
    sentence: str


class Box(NamedTuple):
    """The part inside the picture, as fractions of it."""

    top: float
    left: float
    bottom: float
    right: float
    name: str  # empty if it has no class
    is_faulty: bool


class Standard(NamedTuple):
    """What a whole set shows of how its records should be. One record alone cannot tell."""

    boxes_in_pixels: bool
    texts: ClassTexts
    disagreements: Mapping[Naming, str]
    has_measures: bool = False  # the labels are quantities, such as steering angles, and no classes

    @classmethod
    def of(cls, records: Sequence[Record]) -> Standard:
        texts = ClassTexts(records[0]._decoder.schema, {})
        for record in records:
            texts.add(record.path, record._example, record.label, record._number)
        boxes = (record.boxes for record in records)
        return cls(are_in_pixels(one for one in boxes if one is not None), texts, texts.disagreements())


def labels_are_objects(schema: Schema) -> bool:
    """Otherwise several labels in a record are a sequence, such as the digits of a captcha."""
    if schema.label is None:
        return False
    has_outlines = bool(schema.boxes or (schema.masks and schema.masks.many))
    return keys.is_per_object(schema.label.key) or (schema.label.many and has_outlines)


def count_fault(schema: Schema, boxes: int, labels: int) -> str | None:
    if schema.label and keys.is_per_object(schema.label.key) and boxes != labels:
        return f"it has {boxes} {'box' if boxes == 1 else 'boxes'}, but {counted(labels, 'label')}."
    return None


def boxes_and_faults(record: Record, size: Sequence[int], standard: Standard) -> tuple[list[Box], list[Fault]]:
    """``size`` is the height and width of the picture as it is stored."""
    namings = standard.texts.namings(record.path, record._example, record.label)
    objections = [standard.disagreements.get(naming) for naming in namings]
    faults = [Fault(Trouble.CLASS, sentence) for sentence in dict.fromkeys(objections) if sentence]
    stored, names = record.boxes, record.label_names
    if stored is None:
        return [], faults
    miscount = count_fault(record._decoder.schema, len(stored), len(names))
    if miscount:
        faults.append(Fault(Trouble.BOX, miscount))
    if len(names) != len(stored):
        names = [""] * len(stored)
    if len(objections) != len(stored):
        objections = [None] * len(stored)
    boxes = []
    for number, (box, name, objection) in enumerate(zip(stored, names, objections), 1):
        fault = box_fault(box.tolist(), standard.boxes_in_pixels, size)
        if fault:
            faults.append(Fault(Trouble.BOX, about_box(number, box.tolist(), fault)))
        corners = np.nan_to_num(box.reshape(2, 2)) / (size if standard.boxes_in_pixels else 1)
        (top, left), (bottom, right) = np.sort(corners.clip(0, 1), axis=0).tolist()
        boxes.append(Box(top, left, bottom, right, name, bool(fault or objection)))
    return boxes, faults
