"""Masks as one plane of numbers, and a colour for each number."""

from __future__ import annotations

import colorsys

import numpy as np


def colour_of(number: int) -> tuple[int, int, int]:
    """Steps of the golden angle keep neighbouring numbers apart."""
    red, green, blue = colorsys.hsv_to_rgb(number * 0.618034 % 1, 0.85, 255)
    return int(red), int(green), int(blue)


PALETTE = [0, 0, 0, *(level for number in range(1, 255) for level in colour_of(number)), 255, 255, 255]


def instances(masks: np.ndarray) -> np.ndarray:
    """Objects x height x width, true inside each object."""
    inside = masks > 0.5 if masks.dtype.kind == "f" else masks != 0
    return np.asarray(inside[..., :3].any(axis=3)) if inside.ndim == 4 else inside


def numbered(masks: np.ndarray) -> np.ndarray:
    """One plane in which object n, counted from 1, has the value n. A later object covers an earlier one."""
    plane = np.zeros(masks.shape[1:3], np.uint8 if len(masks) < 256 else np.uint16)
    for number, inside in enumerate(instances(masks), 1):
        plane[inside] = number
    return plane
