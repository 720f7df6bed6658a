"""From one parsed record to its picture, label, boxes and masks."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Callable, NamedTuple, Sequence, Union

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.text import to_text
from tf1pipe.formats.example.features import Example, parse_example
from tf1pipe.formats.pictures.decoding import Picture, decode_picture
from tf1pipe.formats.pictures.resizing import decode_resized, resize_array, resize_classes
from tf1pipe.schema.decode.numpy_ops import missing_key, read_values, swap_red_and_blue
from tf1pipe.schema.model import LISTS, Field, Schema

StoredImage = Union[np.ndarray, Picture]  # raw pixels, or an encoded picture whose header is sound
Label = Union[np.generic, str, np.ndarray, None]  # one number or text, several or an array of them, or no label


class Checked(NamedTuple):
    """A record that fits its schema as far as can be told without decoding a picture."""

    example: Example
    images: list[StoredImage]
    label: Label


def stack(values: Sequence[Any]) -> np.ndarray:
    """One array with a leading axis; an object array where shapes or dtypes differ."""
    first = values[0]
    if isinstance(first, str) and all(isinstance(value, str) for value in values):
        # NumPy's own strings would lose trailing NULs.
        return np.array(values, object if any(value.endswith("\0") for value in values) else str)
    arrays = all(isinstance(value, (np.ndarray, np.generic)) for value in values)
    if arrays and all(value.shape == first.shape and _type_of(value) == _type_of(first) for value in values):
        return np.array(values)
    ragged = np.empty(len(values), object)
    for at, value in enumerate(values):
        ragged[at] = value
    return ragged


def _type_of(array: np.ndarray | np.generic) -> str | np.dtype:
    return "text" if array.dtype.kind == "U" else array.dtype


class Decoder(NamedTuple):
    schema: Schema
    limits: Limits = DEFAULT_LIMITS
    resize: tuple[int, int] | None = None
    keeps_encoded: bool = False  # leave pictures as they are stored, for a caller that only copies them
    resample: str = "default"

    def reporting_to(self, report: Callable[[DataError], None]) -> Decoder:
        """A decoder that hands over, in place of a warning, each record that contradicts an inferred schema."""
        watch = self.schema._watch
        return self._replace(schema=replace(self.schema, _watch=watch.anew(report))) if watch else self

    def check(self, payload: bytes) -> Checked:
        return self.check_example(parse_example(payload))

    def check_example(self, example: Example) -> Checked:
        field = self.schema.image
        images = read_values(field, example, self.limits) if field else []
        if field and not images:
            raise DataError(f"{field.key!r} is empty: it holds no picture.")
        return Checked(example, images, self.label(example))

    def image(self, images: list[StoredImage], field: Field | None = None) -> np.ndarray | None:
        """Decode what :meth:`check` found."""
        field = field or self.schema.image
        if field is None:
            return None
        arrays = [self.pixels(field, image) for image in images]
        return stack(arrays) if field.many or len(arrays) > 1 else arrays[0]

    def pixels(self, field: Field, image: StoredImage) -> Any:
        """One picture as an array that the caller may change."""
        try:
            if not isinstance(image, Picture):
                return resize_array(image, self.resize, self.resample) if self.resize else np.array(image, order="C")
            if self.keeps_encoded:
                return image
            array = decode_resized(image, self.resize, self.resample) if self.resize else decode_picture(image)
        except DataError as error:
            raise DataError(f"{field.key!r} {error.cause}", error.remedy, kind=error.kind) from None
        return swap_red_and_blue(array) if field.bgr else array

    def label(self, example: Example) -> Label:
        """A scalar or text for one label, an array for several or none, and None if the schema has no label."""
        field = self.schema.label
        if field is None:
            return None
        values = self._planes(field, example)
        if field.encoding == "text":
            if len(values) == 1 and not field.many:
                return values[0]
            return stack(values) if values else np.array([], str)
        if not values:
            return np.array([], field.dtype)
        if field.shape is None and field.encoding in (*LISTS, "raw"):
            flat = values[0] if len(values) == 1 and field.encoding in LISTS else np.concatenate(values)
            return flat[0] if flat.size == 1 and not field.many else flat
        return stack(values) if field.many or len(values) > 1 else np.array(values[0])[()]

    def label_names(self, example: Example | None, label: Label) -> list[str]:
        """A name for each label: the record's own text, a class name, or else the label itself."""
        if label is None or self.has_array_label(label):
            return []
        labels = np.ravel(label).tolist()
        texts = example.features.get(self.schema.label_text or "") if example else None
        texts = texts if isinstance(texts, list) and len(texts) == len(labels) else [b""] * len(labels)
        names = self.schema.class_names
        shown = [f"{value:g}" if isinstance(value, float) else str(value) for value in labels]
        return [to_text(text) or names.get(value, plain) for text, value, plain in zip(texts, labels, shown)]

    def has_array_label(self, label: Label) -> bool:
        """Whether the label is one array, as opposed to a list of labels."""
        field = self.schema.label
        if field is None or field.encoding == "text":
            return False
        if not isinstance(label, np.ndarray) or label.ndim == 0 or label.size == 0:
            return False
        if field.encoding in LISTS:
            return field.shape is not None
        return not (field.many and label.ndim == 1 and label.dtype != object)

    def boxes(self, example: Example) -> np.ndarray | None:
        """One row of ymin, xmin, ymax, xmax for each box, in the stored units."""
        keys = self.schema.boxes
        if not keys:
            return None
        absent = [key for key in keys if key not in example.features]
        if absent and len(absent) < len(keys):
            raise missing_key(absent[0], example)
        sides = [example.features.get(key, ()) for key in keys]
        counts = [len(side) for side in sides]
        if any(isinstance(side, list) and side for side in sides):
            raise DataError(f"the box key {keys[0]!r} or one beside it holds bytes instead of numbers.")
        in_fours = counts[0] % 4 == 0 if len(keys) == 1 else len(set(counts)) == 1
        if not in_fours:
            listed = ", ".join(f"{key!r} has {count}" for key, count in zip(keys, counts))
            raise DataError(f"the box coordinates do not come in fours: {listed}.")
        return np.array(sides, np.float32).T.reshape(-1, 4)

    def masks(self, example: Example) -> np.ndarray | None:
        """Objects x height x width for instance masks; height x width for a class per pixel."""
        field = self.schema.masks
        if field is None:
            return None
        masks = self._planes(field, example)
        if not masks:
            return np.zeros((0, *(self.resize or (0, 0))), np.uint8) if field.many else None
        is_single = len(masks) == 1 and not field.many
        is_stacked_already = field.encoding in LISTS and masks[0].ndim == 3
        if is_single or is_stacked_already:
            array = np.array(masks[0])
        elif len({mask.shape for mask in masks}) > 1:
            raise DataError(f"the masks under {field.key!r} differ in size.")
        else:
            array = np.array(masks)
        has_objects_first = is_stacked_already or not is_single
        return resize_classes(array, self.resize, axis=1 if has_objects_first else 0) if self.resize else array

    def _planes(self, field: Field, example: Example) -> list[Any]:
        """The field's values, with a picture read as the classes of its pixels."""
        values = read_values(field, example, self.limits)
        for at, value in enumerate(values):
            if isinstance(value, Picture):
                try:
                    plane = decode_picture(value, indices=True)
                except DataError as error:
                    raise DataError(f"{field.key!r} {error.cause}") from None
                values[at] = plane[..., 0] if plane.shape[2] == 1 else plane
        return values
