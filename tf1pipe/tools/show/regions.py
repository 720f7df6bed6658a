"""A record's masks as named regions of its picture."""

from __future__ import annotations

from typing import Mapping, NamedTuple

import numpy as np

from tf1pipe.formats.pictures import masks as mask_planes
from tf1pipe.formats.pictures.resizing import resize_classes
from tf1pipe.readers.record import Record
from tf1pipe.schema.infer.class_names import schema_of_file
from tf1pipe.schema.model import Schema

_MOST_MASK_CLASSES = 64  # a plane with more values is soft or compressed
_ANY_MASK = "mask"


class Regions(NamedTuple):
    plane: np.ndarray  # a number for each pixel; 0 is nothing
    names: Mapping[int, str]  # the class of each other number, even if it is too small to outlast a resize

    def resized(self, size: tuple[int, int]) -> Regions:
        return Regions(resize_classes(self.plane, size), self.names)


def regions_in(record: Record, size: tuple[int, int]) -> Regions | None:
    """The record's masks at this size."""
    schema, masks = schema_of_file(record._decoder.schema, record.path), record.masks
    if masks is None or not masks.size or schema.masks is None:
        return None
    if schema.masks.many and masks.ndim > 2:
        names = record.label_names if len(record.label_names) == len(masks) else [_ANY_MASK] * len(masks)
        return Regions(mask_planes.numbered(masks), dict(enumerate(names, 1))).resized(size)
    return class_regions(masks, size, names_of_pixels(schema))


def names_of_pixels(schema: Schema) -> Mapping[int, str]:
    """The class names are the label's, unless there is none but the mask."""
    has_own_label = schema.label and schema.masks and schema.label.key != schema.masks.key
    return {} if has_own_label else schema.class_names


def class_regions(classes: np.ndarray, size: tuple[int, int], names: Mapping[int, str]) -> Regions | None:
    regions = whole_regions(classes, names)
    return regions.resized(size) if regions else None


def whole_regions(classes: np.ndarray, names: Mapping[int, str]) -> Regions | None:
    """From a class, or a colour that stands for one, for each pixel."""
    if classes.ndim not in (2, 3) or not classes.size:
        return None
    levels = np.atleast_3d(classes)[..., :3]
    if levels.dtype != np.uint8:
        levels = np.nan_to_num(levels.astype(np.float64)).round().clip(-(1 << 31), 1 << 31).astype(np.int64)
    is_grey = levels.shape[2] < 3 or all(np.array_equal(levels[..., 0], levels[..., at]) for at in (1, 2))
    plane = levels[..., 0] if is_grey else levels @ np.array([1 << 16, 1 << 8, 1])
    values = [value for value in _values_in(plane) if value]
    if len(values) > _MOST_MASK_CLASSES:
        brightest = levels.max(axis=2)
        return Regions((brightest > brightest.max() / 2).astype(np.uint8), {1: _ANY_MASK})
    if is_grey:
        return Regions(plane, {value: names.get(value, f"{_ANY_MASK} {value}") for value in values})
    return Regions(plane, {value: f"{_ANY_MASK} #{value:06x}" for value in values})


def _values_in(plane: np.ndarray) -> list[int]:
    """A mask is made of long runs, so only the start of each is sorted."""
    flat = plane.ravel()
    values: list[int] = np.unique(np.append(flat[1:][flat[1:] != flat[:-1]], flat[:1])).tolist()
    return values
