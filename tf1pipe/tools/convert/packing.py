"""From one item of a source to its payload. This is the work that is spread over processes."""

from __future__ import annotations

import os
from typing import Hashable, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError, UsageError, warn
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.formats.example import conventions
from tf1pipe.formats.example.features import parse_example, serialize_example
from tf1pipe.formats.pictures.decoding import Picture, decode_picture, open_picture, read_orientation
from tf1pipe.formats.pictures.encoding import JPEG_LONGEST_SIDE, encode_jpeg, encode_png
from tf1pipe.formats.pictures.resizing import resize_array
from tf1pipe.formats.pictures.value_ranges import is_one_picture
from tf1pipe.schema.decode.decoder import Decoder, Label
from tf1pipe.schema.model import Schema
from tf1pipe.tools.convert.importers import Item
from tf1pipe.tools.convert.importers.arrays import read_npy
from tf1pipe.tools.convert.resized_masks import is_per_pixel, resized_features, resized_label


class Packed(NamedTuple):
    payload: bytes
    stratum: Hashable


class Packer(NamedTuple):
    encode: str = "keep"
    resize: tuple[int, int] | None = None
    channels: int | None = None
    limits: Limits = DEFAULT_LIMITS
    resample: str = "default"
    schema: Schema = Schema()  # of items that are records already
    needs_strata: bool = False

    @property
    def changes_pictures(self) -> bool:
        return self.encode != "keep" or bool(self.resize or self.channels)

    def pack_all(self, items: Sequence[Item | DataError]) -> list[Packed | DataError]:
        packed: list[Packed | DataError] = []
        for item in items:
            try:
                packed.append(item if isinstance(item, DataError) else self._pack(item))
            except DataError as error:
                packed.append(error.at(error.place or item.place))
        return packed

    def _pack(self, item: Item) -> Packed:
        if item.payload is not None:
            return self._repack(item.payload)
        try:
            pixels, picture, is_unchanged = (
                self._from_file(item.path) if item.path else (item.values["image"], None, True)
            )
            values = {**item.values, "image": self._stored(pixels, picture, is_unchanged)}
        except DataError as error:
            raise DataError(error.cause if error.place else f"it {error.cause}", error.remedy, error.place) from None
        if self.resize and "label" in values:
            values["label"] = resized_label(values["label"], pixels.shape, self.resize)
        payload = serialize_example(conventions.to_features(values, self.limits))
        return Packed(payload, _stratum(item.values.get("label")) if self.needs_strata else None)

    def _from_file(self, path: str) -> tuple[np.ndarray, Picture | None, bool]:
        """The upright pixels, the picture that they came from, and whether they are as it stores them."""
        if path.lower().endswith(".npy"):
            return read_npy(path), None, True
        try:
            with open(path, "rb") as file:
                data = file.read(min(os.fstat(file.fileno()).st_size, self.limits.record_bytes) + 1)
        except OSError as error:
            raise DataError(f"cannot be read ({error.strerror}).") from None
        if len(data) > self.limits.record_bytes:
            raise DataError(f"is larger than {self.limits.record_bytes} bytes.", "Raise --max-record-bytes.")
        picture = open_picture(data, self.limits)
        pixels = decode_picture(picture)  # also when the bytes are kept: a training run is a bad time to find damage
        upright = _upright(pixels, picture)
        return upright, picture, upright is pixels

    def _stored(
        self, pixels: np.ndarray, picture: Picture | None = None, is_unchanged: bool = True
    ) -> np.ndarray | bytes:
        """An array, or encoded bytes. A picture's own bytes serve unless its pixels or format must change."""
        changed = _with_channels(pixels, self.channels) if self.channels else pixels
        if self.resize and changed.shape[:2] != self.resize:
            changed = resize_array(changed, self.resize, self.resample)
        encode = _kept_encoding(pixels, picture) if self.encode == "keep" else self.encode
        if picture and picture.format == encode and is_unchanged and changed is pixels:
            return picture.data
        return changed if encode == "raw" else _encoded(changed, encode)

    def _repack(self, payload: bytes) -> Packed:
        decoder, field = Decoder(self.schema, self.limits), self.schema.image
        if not self.changes_pictures or field is None:
            has_strata = self.needs_strata and self.schema.label
            return Packed(payload, _stratum(decoder.label(parse_example(payload))) if has_strata else None)
        example, (image, *more), label = decoder.check(payload)
        if more or field.in_feature_lists:
            raise UsageError("records with several pictures under a key can be copied, but not encoded or resized.")
        boxes = decoder.boxes(example) if self.resize else None
        has_pixel_boxes = boxes is not None and (boxes > 2).any()
        if self.resize and (self.schema.other_images or has_pixel_boxes):
            raise UsageError("--resize would leave these records' other pictures or pixel boxes at the old size.")
        picture = image if isinstance(image, Picture) else None
        pixels = decoder.pixels(field, image)
        try:
            stored = conventions.to_features({"image": self._stored(pixels, picture, not field.bgr)}, self.limits)
        except DataError as error:
            raise DataError(f"{field.key!r} {error.cause}", error.remedy) from None
        stale = {field.key, field.key + conventions.SHAPE, field.dtype_key, "image/format"}
        stale.update(field.shape_keys if self.resize or self.channels else ())
        features = {key: values for key, values in example.features.items() if key not in stale}
        per_pixel = [self.schema.masks, self.schema.label if is_per_pixel(label, pixels.shape) else None]
        features.update(resized_features(decoder, per_pixel, example, self.resize) if self.resize else {})
        # Sizes that the record had under the other convention's keys stay, and stay true.
        for pair in zip(conventions.RAW_SIZES, conventions.ENCODED_SIZES):
            for old, new in (pair, pair[::-1]):
                if old in example.features and new in stored:
                    features[old] = stored[new]
        label_key = conventions.ENCODED_LABEL if conventions.ENCODED_IMAGE in stored else conventions.RAW_LABEL
        if isinstance(label, np.integer):
            features.setdefault(label_key, np.array([label], np.int64))
        return Packed(serialize_example({**features, **stored}, example.lists), _stratum(label))


def _kept_encoding(pixels: np.ndarray, picture: Picture | None) -> str:
    if picture is None or pixels.dtype.name not in ("uint8", "uint16"):
        return "raw"
    # TensorFlow 1 decodes JPEG and PNG alone reliably, so other formats become PNG, which loses nothing.
    return "jpeg" if picture.format == "jpeg" else "png"


def _encoded(pixels: np.ndarray, encode: str) -> bytes:
    is_picture = is_one_picture(pixels.shape) and pixels.shape[2:] != (0,)
    if is_picture and encode == "png" and pixels.dtype.name in ("uint8", "uint16"):
        return encode_png(pixels)
    if is_picture and encode == "jpeg" and pixels.dtype == np.uint8 and max(pixels.shape) <= JPEG_LONGEST_SIDE:
        if pixels.shape[2:] in ((2,), (4,)):
            warn("JPEG has no alpha channel, so it is dropped. --encode png keeps it.")
            pixels = pixels[..., :-1]
        return encode_jpeg(pixels)
    cause = f"is {pixels.dtype} of shape {pixels.shape}, which {encode.upper()} cannot hold."
    raise DataError(cause, "Use --encode raw.")


def _stratum(label: Label | conventions.WholeArray) -> Hashable:
    """The class, or the set of classes. A one-hot vector is a class; floats and other arrays are not."""
    if label is None:
        return None
    values = np.ravel(label.array if isinstance(label, conventions.WholeArray) else label)
    if values.size > 2 and values.dtype.kind in "biuf" and values.sum() == 1 == np.count_nonzero(values):
        return "one-hot", int(values.argmax())
    are_whole_floats = values.dtype.kind == "f" and (values == np.floor(values)).all()
    is_classes = values.dtype.kind in "biuUSO" or are_whole_floats
    return frozenset(values.tolist()) if is_classes and values.size <= 100 else None


def _upright(pixels: np.ndarray, picture: Picture) -> np.ndarray:
    """Apply the EXIF orientation, which TensorFlow ignores."""
    orientation = read_orientation(picture)
    if orientation not in range(2, 9):
        return pixels
    pixels = pixels.swapaxes(0, 1) if orientation in range(5, 9) else pixels
    rows, columns = (-1 if orientation in flipped else 1 for flipped in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return pixels[::rows, ::columns]


def _with_channels(pixels: np.ndarray, channels: int) -> np.ndarray:
    if pixels.ndim not in (2, 3) or np.atleast_3d(pixels).shape[2] > 4:
        raise DataError(f"has the shape {pixels.shape}, which is neither grey nor colour.", "Leave out --channels.")
    if pixels.shape[2:] == (channels,):
        return pixels
    planes = np.atleast_3d(pixels)
    planes = planes[..., : 1 if planes.shape[2] <= 2 else 3]
    if planes.shape[2] == 3 and channels == 1:
        grey = planes @ np.array([[0.299], [0.587], [0.114]])
        return (grey if pixels.dtype.kind == "f" else grey.round()).astype(pixels.dtype)
    return planes.repeat(channels // planes.shape[2], axis=2)
