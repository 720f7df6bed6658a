"""What is drawn over a record's picture, and what is wrong with it."""

from __future__ import annotations

from enum import Enum
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import counted
from tf1pipe.formats.pictures import masks as mask_planes
from tf1pipe.formats.pictures.boxes import about_box, are_in_pixels, box_fault
from tf1pipe.formats.pictures.resizing import resize_classes
from tf1pipe.readers.record import Record
from tf1pipe.schema.infer import keys
from tf1pipe.schema.infer.class_names import schema_of_file
from tf1pipe.schema.model import Schema
from tf1pipe.tools.show.class_texts import ClassTexts, Naming

CROWD = 8  # boxes in a picture; the names of more are drawn more sparingly

_MOST_MASK_CLASSES = 64  # a plane with more values is soft or compressed
_ANY_MASK = "mask"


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


class Regions(NamedTuple):
    plane: np.ndarray  # a number for each pixel; 0 is nothing
    names: Mapping[int, str]  # the class of each other number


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


def regions_in(record: Record, size: tuple[int, int]) -> Regions | None:
    """The record's masks at this size."""
    schema, masks = schema_of_file(record._decoder.schema, record.path), record.masks
    if masks is None or not masks.size or schema.masks is None:
        return None
    if schema.masks.many and masks.ndim > 2:
        names = record.label_names if len(record.label_names) == len(masks) else [_ANY_MASK] * len(masks)
        return Regions(resize_classes(mask_planes.numbered(masks), size), dict(enumerate(names, 1)))
    # The class names are the label's, unless there is none but the mask.
    has_own_label = schema.label is not None and schema.label.key != schema.masks.key
    return class_regions(masks, size, {} if has_own_label else schema.class_names)


def class_regions(classes: np.ndarray, size: tuple[int, int], names: Mapping[int, str]) -> Regions | None:
    """From a class, or a colour that stands for one, for each pixel."""
    if classes.ndim not in (2, 3):
        return None
    levels = np.nan_to_num(np.atleast_3d(resize_classes(classes, size))[..., :3].astype(np.float64))
    levels = levels.round().clip(-(1 << 31), 1 << 31).astype(np.int64)
    is_grey = levels.shape[2] < 3 or bool((levels == levels[..., :1]).all())
    plane = levels[..., 0] if is_grey else levels @ np.array([1 << 16, 1 << 8, 1])
    values = [value for value in np.unique(plane).tolist() if value]
    if len(values) > _MOST_MASK_CLASSES:
        brightest = levels.max(axis=2)
        return Regions((2 * brightest > brightest.max()).astype(np.uint8), {1: _ANY_MASK})
    if is_grey:
        return Regions(plane, {value: names.get(value, f"{_ANY_MASK} {value}") for value in values})
    return Regions(plane, {value: f"{_ANY_MASK} #{value:06x}" for value in values})
