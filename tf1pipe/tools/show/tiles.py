"""One record as something to draw: a small picture with its caption, boxes and masks."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Iterable, Mapping, Sequence

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.formats.example.json_values import Json
from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.formats.pictures.resizing import resize_array
from tf1pipe.formats.pictures.value_ranges import ValueRange, extremes, to_bytes, usual_range
from tf1pipe.readers.record import Record
from tf1pipe.schema.decode.numpy_ops import read_values
from tf1pipe.tools.show.colours import Colour, Colours
from tf1pipe.tools.show.marks import Box, Fault, Standard, boxes_and_faults, labels_are_objects
from tf1pipe.tools.show.regions import Regions, regions_in

TILE_PIXELS = 320

_SHORT_ARRAY = 32  # values


@dataclass(frozen=True)
class Tile:
    title: str
    names: list[str]
    pixels: np.ndarray  # height x width x channels
    boxes: Sequence[Box] = ()
    regions: Regions | None = None
    note: str = ""
    facts: Json = field(default_factory=dict)
    are_objects: bool = False  # whether the names are those of objects, in which case their order means nothing
    faults: Sequence[Fault] = ()
    colours: Mapping[str, Colour] = field(default_factory=dict)  # of its classes, once it is finished

    @property
    def mask_names(self) -> list[str]:
        return list(self.regions.names.values()) if self.regions else []

    @property
    def is_sequence(self) -> bool:
        return len(self.names) > 1 and not self.are_objects

    @property
    def caption_parts(self) -> list[tuple[str, str]]:
        """Each class as the caption has it, with its words there. Only objects are counted."""
        if not self.are_objects:
            return [(name, name) for name in self.names]
        return [(name, name if count == 1 else f"{count} x {name}") for name, count in Counter(self.names).items()]

    @property
    def caption_start(self) -> str:
        """A number alone would read as the record's."""
        are_numbers = self.names and not "".join(self.names).strip("-.0123456789")
        return "label " if are_numbers else ""

    @property
    def caption(self) -> str:
        return self.caption_start + ", ".join(words for _, words in self.caption_parts)


def tile_of(record: Record, side: int, standard: Standard) -> Tile:
    schema = record._decoder.schema
    if schema.image is None:
        raise DataError("these records hold no picture.", "Name its key with image_key.")
    images = read_values(schema.image, record._example, record._decoder.limits)
    shape = images[0].shape
    # A large JPEG is decoded much faster if the decoder knows that it is to be shrunk.
    size = _fitted(shape, side) if isinstance(images[0], Picture) and max(shape[:2]) > side else None
    pixels = shrunk(record._decoder._replace(keeps_encoded=False, resize=size).pixels(schema.image, images[0]), side)
    stored_size = (*shape, 1, 1)[max(len(shape) - 3, 0) :][:2]
    boxes, faults = boxes_and_faults(record, stored_size, standard)
    return Tile(
        title=f"#{record._number + 1}",
        names=[] if standard.has_measures else record.label_names,
        pixels=pixels,
        boxes=boxes,
        regions=regions_in(record, (pixels.shape[0], pixels.shape[1])),
        note=", ".join([*_classless_label(record, standard), *_what_is_left_out(len(images), shape)]),
        facts={"place": str(record._place), "size": stored_size, "features": record._small_features},
        are_objects=labels_are_objects(schema),
        faults=faults,
    )


def _classless_label(record: Record, standard: Standard) -> list[str]:
    """A quantity or one short array, such as a captcha's raw bytes, has no classes but is worth reading."""
    if not (standard.has_measures or record._decoder.has_array_label(record.label)):
        return []
    label = np.asarray(record.label)
    if label.ndim > 1 or label.dtype == object or label.size > _SHORT_ARRAY:
        return []
    values = ", ".join(f"{value:g}" if isinstance(value, float) else str(value) for value in label.ravel().tolist())
    return [f"label [{values}]" if label.ndim else f"label {values}"]


def _what_is_left_out(pictures: int, shape: Sequence[int]) -> list[str]:
    notes = []
    if pictures > 1:
        notes.append(f"first of {pictures}")
    if len(shape) > 3:
        notes.append(f"first of {shape[0]}")
    if len(shape) >= 3 and shape[-1] > 4:
        notes.append(f"3 of {shape[-1]} channels")
    return notes


def shrunk(image: np.ndarray, side: int) -> np.ndarray:
    """Any array as height x width x at most four channels, no longer than ``side``."""
    image = np.abs(image) if image.dtype.kind == "c" else np.asarray(image)
    if not image.size:
        raise DataError(f"the picture is empty: its shape is {image.shape}.")
    image = np.atleast_3d(image[(0,) * (image.ndim - 3)] if image.ndim > 3 else image)
    image = image[..., :3] if image.shape[2] > 4 else image
    return resize_array(image, _fitted(image.shape, side)) if max(image.shape[:2]) > side else image


def _fitted(shape: Sequence[int], side: int) -> tuple[int, int]:
    scale = side / max(shape[:2])
    return max(round(shape[0] * scale), 1), max(round(shape[1] * scale), 1)


def _shared_range(pictures: Iterable[np.ndarray]) -> ValueRange:
    """One range for all the pictures that are not 8-bit."""
    found, dtypes = [], []
    for pixels in pictures:
        if pixels.dtype != np.uint8:
            found.append(np.array(extremes([pixels]) or ()))
            dtypes.append(pixels.dtype)
    return usual_range(extremes(found), dtypes[0]) if dtypes else (0, 255)


class Finisher:
    """Makes tiles 8-bit grey or RGB, and gives their classes colours that hold for them all."""

    def __init__(self, given: ValueRange | None, pictures: Iterable[np.ndarray]) -> None:
        """Unless a range is ``given``, it is that of the ``pictures``, and those of 8 bits stay as they are."""
        self._is_given, self._range = given is not None, given or _shared_range(pictures)
        self._colours = Colours()

    def __call__(self, tile: Tile) -> Tile:
        pixels = tile.pixels
        if self._is_given or pixels.dtype != np.uint8:
            pixels = to_bytes(pixels, self._range)
        colours = {name: self._colours[name] for name in [*tile.mask_names, *tile.names]}
        return replace(tile, pixels=_over_checks(pixels), colours=colours)


def finish(tiles: Sequence[Tile], value_range: ValueRange | None) -> list[Tile]:
    return list(map(Finisher(value_range, (tile.pixels for tile in tiles)), tiles))


def mask_layer(regions: Regions, colours: Mapping[str, Colour]) -> np.ndarray:
    """RGBA to lay over the picture. Each region has a solid edge, so that neighbours of one class stay apart."""
    numbers = sorted([0, *regions.names])
    table = [(*colours[regions.names[number]], 128) if number else (0, 0, 0, 0) for number in numbers]
    layer: np.ndarray = np.array(table, np.uint8).take(np.searchsorted(numbers, regions.plane), axis=0)
    plane, padded = regions.plane, np.pad(regions.plane, 1, "edge")
    neighbours = [padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]
    layer[(plane != 0) & np.any([plane != one for one in neighbours], axis=0), 3] = 255
    return layer


def _over_checks(pixels: np.ndarray) -> np.ndarray:
    if pixels.shape[2] in (1, 3):
        return pixels
    rows, columns = np.indices(pixels.shape[:2]) // max(max(pixels.shape[:2]) // 16, 1)
    checks, alpha = (200 + (rows + columns) % 2 * 40)[..., None], pixels[..., -1:] / 255
    return (pixels[..., :-1] * alpha + checks * (1 - alpha)).round().astype(np.uint8)
