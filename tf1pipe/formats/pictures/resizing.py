"""Resizing, the same for every reader: pictures with antialiasing, and masks by the nearest pixel."""

from __future__ import annotations

import numpy as np

from tf1pipe.errors import DataError, UsageError
from tf1pipe.files.limits import Limits
from tf1pipe.formats.pictures.decoding import Picture, decode_picture, load_picture, try_plain_jpeg
from tf1pipe.formats.pictures.encoding import to_pillow
from tf1pipe.formats.pictures.fast_resizing import resize_fast

RESAMPLINGS = ("default", "fast")

_BILINEAR, _BICUBIC = 2, 3
_LARGE_JPEG = 256 * 256  # pixels
_LEAST_SHARE = 0.8  # of each wanted side, that a reduced decoding must keep


def checked_size(size: object, limits: Limits) -> tuple[int, int] | None:
    if size is None:
        return None
    sides = list(size) if isinstance(size, (tuple, list, np.ndarray)) else []
    if len(sides) != 2 or not all(isinstance(side, (int, np.integer)) and side > 0 for side in sides):
        raise UsageError(f"resize must be (height, width), two positive integers, not {size!r}.")
    height, width = int(sides[0]), int(sides[1])
    if height * width > limits.pixels:
        raise UsageError(
            f"resizing to {height} x {width} would make pictures of more than the limit of {limits.pixels} pixels. "
            "Ask for a smaller size, or raise --max-pixels (max_pixels in Python)."
        )
    return height, width


def check_resample(resample: object, size: tuple[int, int] | None) -> None:
    if not isinstance(resample, str) or resample not in RESAMPLINGS:
        raise UsageError(f"resample must be 'default' or 'fast', not {resample!r}.")
    if resample == "fast" and size is None:
        raise UsageError("resample says how to resize, but no size is given. Add --resize HxW (resize in Python).")


def decode_resized(picture: Picture, size: tuple[int, int], resample: str = "default") -> np.ndarray:
    """``resize_array(decode_picture(picture), size)``, but a large JPEG is decoded at a half, quarter or eighth."""
    if picture.format != "jpeg":
        return resize_array(decode_picture(picture), size, resample)
    height, width, _ = picture.shape
    scale = _reduction(picture, size)
    extent = height / scale, width / scale  # the reduced decoding may end in part of a pixel
    array = try_plain_jpeg(picture, scale)
    if resample == "fast":
        if array is None:
            array = np.atleast_3d(np.asarray(load_picture(picture, scale=scale)))
        return resize_fast(array, size, extent, is_reduced=scale > 1)
    image = load_picture(picture, scale=scale) if array is None else to_pillow(array)
    # The reduced decoding has smoothed it once already.
    resized = image.resize(size[::-1], _BILINEAR if scale == 1 else _BICUBIC, (0, 0, *extent[::-1]))
    return np.array(resized).reshape(*size, -1)


def _reduction(picture: Picture, size: tuple[int, int]) -> int:
    height, width, _ = picture.shape
    if height * width < _LARGE_JPEG:
        return 1
    most = min(min(height / size[0], width / size[1]) / _LEAST_SHARE, height / 16, width / 16)
    return next((scale for scale in (8, 4, 2) if scale <= most), 1)


def resize_array(array: np.ndarray, size: tuple[int, int], resample: str = "default") -> np.ndarray:
    """Resize height x width, height x width x channels, or a stack of those."""
    if array.ndim < 2 or not array.size or array.dtype.kind == "c":
        raise DataError(f"is {array.dtype} of shape {array.shape}, which cannot be resized.", "Leave out the resize.")
    if array.ndim > 3:
        return np.array([resize_array(frame, size, resample) for frame in array])
    if array.shape[:2] == size:
        return np.array(array, order="C")
    if resample == "fast" and array.dtype == np.uint8 and array.shape[2:] <= (4,):
        return resize_fast(np.atleast_3d(array), size, array.shape[:2]).reshape(size + array.shape[2:])
    if array.dtype == np.uint8 and array.shape[2:] in ((), (1,), (3,)):
        return np.array(to_pillow(array).resize(size[::-1], _BILINEAR)).reshape(size + array.shape[2:])
    # A plane at a time, since Pillow would take a fourth channel for alpha and weight the others by it.
    planes = np.atleast_3d(array).astype(np.float32).transpose(2, 0, 1)
    resized = np.dstack([np.array(to_pillow(plane).resize(size[::-1], _BILINEAR)) for plane in planes])
    return (resized if array.dtype.kind == "f" else resized.round()).astype(array.dtype).reshape(size + array.shape[2:])


def resize_classes(classes: np.ndarray, size: tuple[int, int], axis: int = 0) -> np.ndarray:
    """Give each pixel the value under its centre, since a blend would invent classes. ``axis`` is the height's."""
    for at, wanted in enumerate(size, axis):
        centres = (2 * np.arange(wanted) + 1) * classes.shape[at] // (2 * wanted)
        classes = classes.take(centres, at)
    return classes
