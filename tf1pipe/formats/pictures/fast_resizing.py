"""Resizing with antialiasing, in the processor's vector instructions."""

from __future__ import annotations

import importlib
import sys
from typing import Any

import numpy as np

from tf1pipe.errors import UsageError

# The library changed its name and its calls in releases that older Pythons cannot have.
_IS_RECENT = sys.version_info >= (3, 10)
_PIXEL_TYPES = {1: "U8", 2: "U8x2", 3: "U8x3", 4: "U8x4"}


def resize_fast(
    array: np.ndarray, size: tuple[int, int], extent: tuple[float, float], is_reduced: bool = False
) -> np.ndarray:
    """Resize uint8 pixels of one to four channels, each channel by itself.

    ``extent`` is the height and width that the picture fills of the array, which may end in part of a pixel. The
    filter is bicubic, or the sharper Lanczos where a reduced decoding has smoothed the picture already.
    """
    library = _library()
    height, width, channels = array.shape
    pixel_type = library.PixelType[_PIXEL_TYPES[channels]]
    source = library.ImageData(width, height, pixel_type, array.tobytes())
    target = library.ImageData(size[1], size[0], pixel_type)
    kernel = library.FilterType["lanczos3" if is_reduced else "catmull_rom"]
    algorithm, box = library.ResizeAlg.convolution(kernel), (0, 0, extent[1], extent[0])
    if _IS_RECENT:
        options = library.ResizeOptions(algorithm, use_alpha=False, crop_box=library.CropBox(*box))
        library.Resizer().resize(source, target, options)
    else:
        source.rust_image.set_crop_box(*box)
        library.Resizer(algorithm).resize(source, target)
    return np.frombuffer(target.get_buffer(), np.uint8).reshape(*size, channels).copy()


def _library() -> Any:
    name, release = ("cykooz_resizer", "4.*") if _IS_RECENT else ("cykooz.resizer", "2.2.*")
    try:
        return importlib.import_module(name)
    except ImportError as error:
        remedy = f'Run: pip install "cykooz.resizer=={release}"'
        raise UsageError(f"the fast resize needs a package that cannot be imported ({error}). {remedy}") from None
