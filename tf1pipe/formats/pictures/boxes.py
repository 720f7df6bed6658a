"""Whether a bounding box is sound. A box is ymin, xmin, ymax and xmax, as fractions of the picture or in pixels."""

from __future__ import annotations

import math
from typing import Iterable, Sequence

import numpy as np

_ROUNDING = 1e-3
_NO_FRACTION = 2  # a value above this is not a fraction that overshoots


def are_in_pixels(records: Iterable[np.ndarray]) -> bool:
    """Whether most of these records' boxes are. One record cannot tell pixels from a fraction that is far out."""
    votes = [any(side > _NO_FRACTION for side in boxes.ravel().tolist()) for boxes in records if len(boxes)]
    return 2 * sum(votes) > len(votes)


def box_fault(box: Sequence[float], in_pixels: bool, size: Sequence[int] | None) -> str | None:
    """What is wrong with a box, to follow its name in a sentence. ``size`` is the picture's height and width."""
    ymin, xmin, ymax, xmax = box
    if any(map(math.isnan, box)):
        return "has a side that is not a number"
    height, width = (size or (math.inf, math.inf)) if in_pixels else (1, 1)
    if min(box) < -_ROUNDING or max(ymin, ymax) > height + _ROUNDING or max(xmin, xmax) > width + _ROUNDING:
        if in_pixels:
            return "lies outside the picture" + (f", which is {height} high and {width} wide" if size else "")
        hint = " (is it in pixels?)" if _NO_FRACTION < max(box) < math.inf else ""
        return f"lies outside the picture, which spans 0 to 1{hint}"
    if ymin > ymax or xmin > xmax:
        return "is reversed: a minimum is above its maximum"
    return None


def first_box_fault(boxes: np.ndarray, in_pixels: bool, size: Sequence[int] | None) -> str | None:
    """A sentence on the first of a record's boxes that is not sound."""
    for number, box in enumerate(boxes.tolist(), 1):
        fault = box_fault(box, in_pixels, size)
        if fault:
            return about_box(number, box, fault)
    return None


def about_box(number: int, box: Sequence[float], fault: str) -> str:
    sides = "ymin {:g}, xmin {:g}, ymax {:g}, xmax {:g}".format(*box)
    return f"box {number} ({sides}) {fault}."
