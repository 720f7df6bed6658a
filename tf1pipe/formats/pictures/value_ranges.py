"""Bringing float and wide-integer pixels to eight bits, by one range for all pictures."""

from __future__ import annotations

from typing import Iterable, Tuple

import numpy as np

ValueRange = Tuple[float, float]


def is_one_picture(shape: tuple[int, ...]) -> bool:
    """Height x width, with at most four channels."""
    return shape[2] <= 4 if len(shape) == 3 else len(shape) == 2


def fits_a_picture(shape: tuple[int, ...], dtype: object) -> bool:
    return is_one_picture(shape) and min(shape) > 0 and not str(dtype).startswith("complex")


def extremes(arrays: Iterable[np.ndarray]) -> ValueRange | None:
    """The least and the greatest finite value."""
    low, high = np.inf, -np.inf
    for array in arrays:
        values = array[np.isfinite(array)] if array.dtype.kind == "f" else array
        if values.size:
            low, high = min(low, float(values.min())), max(high, float(values.max()))
    return (low, high) if low <= high else None


def usual_range(found: ValueRange | None, dtype: object) -> ValueRange:
    """The customary range that the values fill, or else their own."""
    low, high = found or (0, 1)
    if not str(dtype).startswith("float"):
        if low >= 0 and high <= 255:
            return (0, 1) if high <= 1 else (0, 255)
        return (-128, 127) if str(dtype) == "int8" else (low, max(high, low + 1))
    # Resampling overshoots a little. Floats that stay below 32 would be black as 0 to 255.
    for least, most, dimmest in ((0, 1, 0), (-0.5, 0.5, 0), (-1, 1, 0), (0, 255, 32)):
        slack = (most - least) / 1000
        if least - slack <= low and high <= most + slack and max(high, -low) >= dimmest:
            return least, most
    return (low, high) if high > low else (min(low, 0), max(high, 0))


def to_bytes(array: np.ndarray, value_range: ValueRange) -> np.ndarray:
    low, high = value_range
    with np.errstate(all="ignore"):
        scaled = (array.astype(np.float64) - low) * (255 / (high - low))
    return np.nan_to_num(scaled).clip(0, 255).round().astype(np.uint8)
