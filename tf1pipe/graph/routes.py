"""Whether TensorFlow can decode a record to exactly the values that NumPy gives, and by which operations."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from tf1pipe.formats.example.features import Example, Values, kind_of
from tf1pipe.formats.example.tensors import is_portable_tensor
from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.schema.decode.decoder import Checked, Decoder, Label
from tf1pipe.schema.model import LISTS, Field

_RAW_TYPES = ("uint8", "int8", "uint16", "int16", "int32", "int64", "float16", "float32", "float64")
_DTYPES = {np.dtype(name): name for name in _RAW_TYPES}
_PLAIN_BASE64 = re.compile(rb"[\w+/-]{200}")


class Form(NamedTuple):
    """What a graph must know about a field's value before it sees one."""

    decoder: str  # jpeg, png, bytes (a picture left encoded), text or array
    dtype: str = ""
    rank: int = 0
    channels: int = 0

    def is_list_in(self, field: Field) -> bool:
        """Whether the field's feature must be parsed as any number of values, and not as exactly one."""
        if field.encoding in LISTS:
            return self.rank > 0 or bool(field.shape)
        return field.encoding == "text" and self.rank > 0


class Route(NamedTuple):
    """A way through the graph. Records of one file can need different ones, such as JPEG and PNG."""

    image: Form | None
    label: Form | None
    shape: tuple[int, ...] | None = None  # of the stored pixels, where that spares the graph their size keys


def find_route(decoder: Decoder, record: Checked) -> Route | None:
    """The route that gives this record's exact values, or None where TensorFlow has no decoder that does."""
    schema, example = decoder.schema, record.example
    if not example.is_canonical or not (schema.image or schema.label):
        return None
    image = label = None
    if schema.image:
        is_single = len(record.images) == 1 and not schema.image.many
        image = find_form(schema.image, example, record.images[0], decoder) if is_single else None
        if image is None:
            return None
    if schema.label:
        label = find_form(schema.label, example, record.label, decoder)
        if label is None:
            return None
    return Route(image, label)


def find_form(field: Field, example: Example, value: Picture | Label, decoder: Decoder) -> Form | None:
    """One field's part of a route."""
    if not _can_parse(field, example):
        return None
    if isinstance(value, Picture):
        return _picture_form(value, decoder) if field.is_picture else None
    if field.encoding == "text":
        return Form("text", rank=0 if isinstance(value, str) else 1)
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype in _DTYPES and _can_shape(field, example):
        channels = np.shape(value)[-1] if field.bgr and value.ndim >= 3 else 0
        return Form("array", _DTYPES[value.dtype], value.ndim, channels)
    return None


def _can_parse(field: Field, example: Example) -> bool:
    """Whether the graph can get at the stored values."""
    stored = example.features.get(field.key, ())
    if field.in_feature_lists:
        return False
    if len(stored) == 0:
        # TensorFlow refuses a list of another kind, even an empty one.
        is_right_kind = kind_of(stored) in ("unset", field.encoding if field.encoding in LISTS else "bytes_list")
        return is_right_kind and field.encoding in (*LISTS, "text") and not field.wrapping
    if field.wrapping:
        return field.wrapping == "base64" and isinstance(stored, list) and bool(_PLAIN_BASE64.match(stored[0]))
    return True


def _picture_form(picture: Picture, decoder: Decoder) -> Form | None:
    # Pillow shrinks a JPEG while it decodes it, which TensorFlow would not do alike.
    is_resized_jpeg = decoder.resize is not None and picture.format == "jpeg"
    if decoder.keeps_encoded or is_resized_jpeg:
        return Form("bytes")
    return Form(picture.format, picture.dtype, 3, picture.shape[2]) if picture.is_portable else None


def _can_shape(field: Field, example: Example) -> bool:
    """Whether the graph can make one array of the stored numbers."""
    stored = example.features.get(field.key, ())
    if field.is_picture or str(field.dtype).startswith(">") or _holds_several_arrays(field, stored):
        return False
    is_bare_tensor = field.encoding == "tensor" and not field.wrapping
    if is_bare_tensor and isinstance(stored, list) and not is_portable_tensor(stored[0]):
        return False  # numpy.save bytes, or a dtype that NumPy lacks
    return all(kind_of(example.features.get(key, ())) == "int64_list" for key in field.shape_keys)


def _holds_several_arrays(field: Field, stored: Values) -> bool:
    if field.encoding in LISTS:
        return field.many and field.shape is not None
    return field.many or len(stored) > 1
