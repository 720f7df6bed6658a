"""Encoded pictures: telling the format, reading the header, and decoding to exact values."""

from __future__ import annotations

import io
import re
import struct
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tf1pipe.errors import DataError, warn, without_warnings
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.signatures import sniff_format
from tf1pipe.formats.pictures.png_blocks import read_png

if TYPE_CHECKING:
    from PIL import Image

FORMATS = ("jpeg", "png", "bmp", "gif", "webp", "tiff")
EXTENSIONS = {**{name: name for name in FORMATS}, "jpeg": "jpg"}

_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
# Grey, 4:4:4, 4:2:2 and 4:2:0. Releases of libjpeg enlarge other chroma differently.
_USUAL_SAMPLING = (b"\x11", b"\x22", b"\x11\x11\x11", b"\x21\x11\x11", b"\x22\x11\x11")
_WIDE_MODES = {"I": "int32", "F": "float32"}


class Picture(NamedTuple):
    """Encoded bytes whose header has been checked, and what decoding them will give."""

    data: bytes
    format: str
    shape: tuple[int, int, int]
    dtype: str
    # Whether TensorFlow's decoder gives the same values as ours, on every supported release.
    is_portable: bool
    # Where it does not, but comes near: "chroma", "cmyk" or "transparency". Empty where it cannot decode the picture.
    oddity: str = ""


def open_picture(data: bytes, limits: Limits = DEFAULT_LIMITS) -> Picture:
    """Read the header alone. Messages follow the name of the key or file that holds the bytes."""
    name = sniff_format(data)
    if name is None:
        raise DataError(f"is not a picture in a known format: it holds {len(data)} bytes starting {data[:8]!r}.")
    try:
        picture = {"jpeg": _jpeg_header, "png": _png_header}.get(name, _other_header)(data, name)
    except Exception as error:  # Pillow's plugins raise many types
        raise _undecodable(name, error, "header") from None
    height, width, _ = picture.shape
    if height <= 0 or width <= 0:
        raise _undecodable(name, ValueError(f"its size is {height} x {width}"), "header")
    if height * width > limits.pixels:
        cause = f"is a {height} x {width} picture, more than the limit of {limits.pixels} pixels."
        raise DataError(cause, "If that is right, raise --max-pixels (max_pixels in Python).", kind="too-large")
    return picture


def try_picture(data: bytes, limits: Limits = DEFAULT_LIMITS) -> Picture | None:
    """The picture, or None if the bytes only happen to start like one."""
    if sniff_format(data) is None:
        return None
    try:
        return open_picture(data, limits)
    except DataError as error:
        if error.kind == "too-large":
            raise
        return None


def decode_picture(picture: Picture, indices: bool = False) -> np.ndarray:
    """Height x width x channels. A palette gives colours, or with ``indices`` its indices, as masks need."""
    array = try_plain_jpeg(picture)
    if array is not None:
        return array
    try:
        if picture.format == "png" and picture.dtype == "uint16" and picture.shape[2] > 1:
            return _decode_deep_png(picture)
        image = load_picture(picture, indices)
        array = np.array(image)
    except DataError:
        raise
    except Exception as error:
        raise _undecodable(picture.format, error, "data") from None
    return array.reshape(*array.shape[:2], -1).astype(picture.dtype, copy=False)


def try_plain_jpeg(picture: Picture, scale: int = 1) -> np.ndarray | None:
    """The fast path for :func:`load_picture`'s pixels, straight from libjpeg-turbo. None for anything odd."""
    if picture.format != "jpeg" or not picture.is_portable or not _can_replace_pillow():
        return None
    import simplejpeg

    height, width, channels = picture.shape
    rows, columns = -(-height // scale), -(-width // scale)
    try:
        # Pillow has the word on the header. Releases of libjpeg fill in missing progressive scans differently.
        if "progressive" in _open(picture.data, "jpeg").info:
            return None
        least = {"min_height": rows, "min_width": columns} if scale > 1 else {}
        array: np.ndarray = simplejpeg.decode_jpeg(picture.data, "GRAY" if channels == 1 else "RGB", **least)
    except Exception:  # even libjpeg's warnings are raised. Pillow meets the same damage, and decides.
        return None
    return array if array.shape[:2] == (rows, columns) else None


@lru_cache(maxsize=None)
def _can_replace_pillow() -> bool:
    """A Pillow that was built with another libjpeg gives other values. ``pip --no-deps`` leaves simplejpeg out."""
    from PIL import features

    return bool(features.check_feature("libjpeg_turbo") and find_spec("simplejpeg"))


def load_picture(picture: Picture, indices: bool = False, scale: int = 1) -> Image.Image:
    """The decoded Pillow image, in the mode that :func:`decode_picture` reports. ``scale`` shrinks a JPEG."""
    try:
        image = _load_png(picture.data) if picture.format == "png" else _open(picture.data, picture.format)
        if image.size != (picture.shape[1], picture.shape[0]):
            raise ValueError("its headers disagree about its size")
        if picture.format in ("gif", "webp", "tiff") and getattr(image, "is_animated", False):
            warn(f"a {picture.format.upper()} picture has several frames, and only the first is decoded.")
        if scale > 1:
            image.draft(None, (image.width // scale, image.height // scale))
        if picture.format != "png":
            image.load()
        if image.mode == "1" and indices:
            return image.convert("L").point(lambda value: value > 0)
        mode = image.mode if indices and image.mode == "P" else _plain_mode(image)
        return image if mode == image.mode else image.convert(mode)
    except Warning:
        raise
    except Exception as error:
        raise _undecodable(picture.format, error, "data") from None


def read_orientation(picture: Picture) -> object:
    """The EXIF orientation that is still to be applied to the decoded pixels. Pillow applies a TIFF's itself."""
    if picture.format == "tiff" or not re.search(b"Exif|eXIf|EXIF", picture.data):
        return None
    try:
        with without_warnings():
            return _open(picture.data, picture.format).getexif().get(0x0112)
    except Exception:  # damaged metadata is common, and viewers pass over it too
        return None


def _open(data: bytes, name: str) -> Any:
    from PIL import Image, JpegImagePlugin, PngImagePlugin

    # Using the plugins directly leaves the size limit to us, so that it can be raised.
    if name == "jpeg":
        return JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    if name == "png":
        return PngImagePlugin.PngImageFile(io.BytesIO(data))
    with without_warnings():
        return Image.open(io.BytesIO(data), formats=[name.upper()])


def _plain_mode(image: Image.Image) -> str:
    mode: str = image.mode
    if mode in ("P", "PA"):
        return "RGBA" if mode == "PA" or "transparency" in image.info else "RGB"
    if mode in ("L", "LA", "RGB", "RGBA", "I", "F") or mode.startswith("I;16"):
        return mode
    return "L" if mode == "1" else "RGB"


def _jpeg_header(data: bytes, name: str) -> Picture:
    at = 2
    while True:
        at = data.index(b"\xff", at)
        marker = data[at + 1]
        if marker in _JPEG_FRAMES:
            bits, height, width, channels = struct.unpack_from(">BHHB", data, at + 4)
            if bits != 8 or channels not in (1, 3, 4) or data.find(b"\xff\xda", at) < 0:
                raise ValueError("no 8-bit picture follows it")
            portable = marker <= 0xC2 and data[at + 11 : at + 11 + 3 * channels : 3] in _USUAL_SAMPLING
            is_near = marker <= 0xC2 and not portable
            oddity = ("cmyk" if channels == 4 else "chroma") if is_near else ""
            return Picture(data, name, (height, width, min(channels, 3)), "uint8", portable, oddity)
        if marker == 0xDA:
            raise ValueError("it states no size")
        at += 1 if marker in (0x00, 0xFF) or 0xD0 <= marker <= 0xD9 else 2 + (data[at + 2] << 8 | data[at + 3])


def _png_header(data: bytes, name: str) -> Picture:
    png = read_png(data)
    has_colour_key = png.has_transparency and not png.has_palette
    portable = png.is_well_formed and not has_colour_key
    oddity = "transparency" if png.is_well_formed and has_colour_key else ""
    dtype = "uint16" if png.bits == 16 else "uint8"
    return Picture(data, name, (png.height, png.width, png.channels), dtype, portable, oddity)


def _load_png(data: bytes, raw_mode: str | None = None) -> Any:
    """``raw_mode`` tells Pillow how the bytes of a row are laid out, in place of what the header says."""
    from PIL import Image

    png = read_png(data)
    mode = png.plain_mode
    if mode:  # for a small picture, Pillow's own look at the blocks takes longer than the pixels do
        image: Any = Image.frombytes(mode, (png.width, png.height), png.stream(), "zip", mode)
    else:
        image = _open(png.without_metadata(), "png")
    if raw_mode:
        tile = image.tile[0]
        image.tile = [tile._replace(args=raw_mode) if hasattr(tile, "_replace") else (*tile[:3], raw_mode)]
    last_pixel = image.load()[png.width - 1, png.height - 1]
    png.check_pixels(ends_in_black=last_pixel in (0, (0, 0), (0, 0, 0), (0, 0, 0, 0)))
    return image


def _other_header(data: bytes, name: str) -> Picture:
    image = _open(data, name)
    mode = _plain_mode(image)
    dtype = "uint16" if mode.startswith("I;16") else _WIDE_MODES.get(mode, "uint8")
    if name == "tiff" and dtype == "uint8" and max(image.tag_v2.get(258, (8,))) > 8:
        warn("a colour TIFF picture has more than 8 bits a channel, and only the top 8 are decoded.")
    return Picture(data, name, (image.height, image.width, len(mode) if dtype == "uint8" else 1), dtype, False)


def _decode_deep_png(picture: Picture) -> np.ndarray:
    """Pillow keeps the high byte of 16-bit colour. Told that the bytes are little-endian, it keeps the low one."""

    def unpack(raw_mode: str) -> np.ndarray:
        return np.array(_load_png(picture.data, raw_mode))

    if picture.shape[2] == 2:
        return unpack("RGBA").view(">u2").astype(np.uint16)
    mode = "RGBA"[: picture.shape[2]]
    return unpack(f"{mode};16B").astype(np.uint16) << 8 | unpack(f"{mode};16L")


def _undecodable(name: str, error: Exception, part: str) -> DataError:
    vague = isinstance(error, (LookupError, struct.error)) or "subsection" in str(error) or "BytesIO" in str(error)
    reason = "it is cut short or damaged" if vague else str(error).rstrip(".")
    return DataError(f"starts as a {name.upper()} picture, but its {part} cannot be decoded ({reason}).")
