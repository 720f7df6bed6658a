"""The recipe in TensorFlow: from serialised Examples to image and label tensors."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import numpy as np

from tf1pipe.formats.example.features import Example, kind_of
from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.graph.compat import tensorflow
from tf1pipe.schema.decode.decoder import Checked, Decoder
from tf1pipe.schema.decode.recipe import Operations
from tf1pipe.schema.model import LISTS, Field, Schema, split_size

_RAW_TYPES = ("uint8", "int8", "uint16", "int16", "int32", "int64", "float16", "float32", "float64")
_DTYPES = {np.dtype(name): name for name in _RAW_TYPES}
_PLAIN_BASE64 = re.compile(rb"[\w+/-]{200}")


class Form(NamedTuple):
    """What a graph must know about a field's value before it sees one."""

    decoder: str  # jpeg, png, bytes (a picture left encoded), text or array
    dtype: str = ""
    rank: int = 0
    channels: int = 0


class Route(NamedTuple):
    """A way through the graph. Records of one file can need different ones, such as JPEG and PNG."""

    image: Form | None
    label: Form | None


def find_route(decoder: Decoder, record: Checked) -> Route | None:
    """The route that gives this record's exact values, or None where TensorFlow has no decoder that does."""
    image, label, example = decoder.schema.image, decoder.schema.label, record.example
    if not example.is_canonical or image is None and label is None:
        return None
    forms = []
    for field, value in ((image, record.images[0] if image else None), (label, record.label)):
        form = _form(field, example, value, decoder) if field else None
        if field and form is None:
            return None
        forms.append(form)
    return None if image and (image.many or len(record.images) > 1) else Route(*forms)


def decode(serialized: Any, schema: Schema, route: Route) -> list[Any]:
    """The image and label tensors, or None for what the schema lacks. A vector of payloads gives a batch."""
    tf = tensorflow()
    batched = serialized.shape.ndims == 1
    parts = [(schema.image, route.image), (schema.label, route.label)]
    spec: dict[str, Any] = {}
    for field, form in parts:
        if field and form:
            spec.update(dict.fromkeys(field.shape_keys if form.decoder == "array" else (), _any_length(tf.int64)))
    for field, form in parts:
        if field and form:
            dtype = tf.as_dtype(LISTS.get(field.encoding, "string"))
            is_list = form.rank > 0 and field.encoding in (*LISTS, "text") or field.encoding in LISTS and field.shape
            spec[field.key] = _any_length(dtype) if is_list else tf.FixedLenFeature([], dtype)
    features = (tf.parse_example if batched else tf.parse_single_example)(serialized, spec)
    return [field and GraphOperations(field, form, features, batched).read() for field, form in parts]


class GraphOperations(Operations):
    def __init__(self, field: Field, form: Any, features: dict[str, Any], batched: bool) -> None:
        self.field, self.form, self.features, self.batched = field, form, features, batched
        self.tf = tensorflow()

    def read(self) -> Any:
        value = self.features[self.field.key]
        if self.form.decoder == "bytes":
            return self.unwrap(value) if self.field.wrapping else value
        array = self.run(value)
        if self.form.decoder == "array" and self.form.rank == 0 and self.field.encoding == "raw":
            return self.tf.reshape(array, [-1] * self.batched)
        return array

    def unwrap(self, value: Any) -> Any:
        # TensorFlow knows only the URL-safe alphabet.
        return self.tf.decode_base64(self.tf.regex_replace(self.tf.regex_replace(value, r"\+", "-"), "/", "_"))

    def decode_picture(self, value: Any) -> Any:
        image, form = self.tf.image, self.form
        if form.decoder == "jpeg":
            # The default method is up to 6 levels away from every other decoder.
            return self._each(lambda data: image.decode_jpeg(data, form.channels, dct_method="INTEGER_ACCURATE"), value)
        # Without the dtype, a 16-bit picture silently loses its low bytes.
        return self._each(lambda data: image.decode_png(data, dtype=self.tf.as_dtype(form.dtype)), value)

    def parse_tensor(self, value: Any) -> Any:
        return self._each(lambda data: self.tf.parse_tensor(data, self.tf.as_dtype(self.form.dtype)), value)

    def view(self, value: Any) -> Any:
        return self.tf.decode_raw(value, self.tf.as_dtype(self.form.dtype))

    def cast(self, values: Any) -> Any:
        return self.tf.cast(values, self.form.dtype)

    def reshape(self, array: Any) -> Any:
        tf, shape = self.tf, self.field.shape
        lead = [tf.shape(array, out_type=tf.int64)[0]] if self.batched else []
        if isinstance(shape, str):
            sizes = self._sizes(shape)
            return tf.reshape(array, tf.concat([lead, sizes], 0) if lead else sizes)
        keyed = [split_size(size) if isinstance(size, str) else size for size in shape or ()]
        sizes = [size if isinstance(size, int) else self._sizes(size[0])[size[1] or 0] for size in keyed]
        return tf.reshape(array, tf.convert_to_tensor(lead + sizes, tf.int64))

    def channels_last(self, array: Any) -> Any:
        axes = list(range(self.form.rank + self.batched))
        return self.tf.transpose(array, [*axes[:-3], *axes[-2:], axes[-3]]) if self.form.rank >= 3 else array

    def swap_red_and_blue(self, array: Any) -> Any:
        order = [2, 1, 0, 3][: self.form.channels]
        return self.tf.gather(array, order, axis=-1) if self.form.channels in (3, 4) else array

    def _sizes(self, key: str) -> Any:
        """A batch takes this route only if its records have one shape."""
        return self.features[key][0] if self.batched else self.features[key]

    def _each(self, function: Any, value: Any) -> Any:
        if not self.batched:
            return function(value)
        return self.tf.map_fn(function, value, dtype=self.tf.as_dtype(self.form.dtype))


def _any_length(dtype: Any) -> Any:
    return tensorflow().FixedLenSequenceFeature([], dtype, allow_missing=True)


def _form(field: Field, example: Example, value: Any, decoder: Decoder) -> Form | None:
    stored: Any = example.features.get(field.key, ())
    if field.in_feature_lists or len(stored) == 0 and field.encoding not in (*LISTS, "text"):
        return None
    if field.wrapping and (field.wrapping != "base64" or not _PLAIN_BASE64.match(stored[0])):
        return None
    if isinstance(value, Picture):
        keep_encoded = decoder.keeps_encoded or decoder.resize and value.format == "jpeg"  # resized as it is decoded
        if not field.is_picture or not (keep_encoded or value.is_portable):
            return None
        return Form("bytes") if keep_encoded else Form(value.format, value.dtype, 3, value.shape[2])
    if field.encoding == "text":
        return Form("text", rank=int(not isinstance(value, str)))
    if field.is_picture or value.dtype not in _DTYPES or str(field.dtype).startswith(">"):
        return None
    if field.encoding not in LISTS and (field.many or len(stored) > 1):
        return None
    if field.encoding in LISTS and field.many and field.shape is not None:
        return None
    if field.encoding == "tensor" and not field.wrapping and stored[0][0] != 8:
        return None  # numpy.save bytes
    if any(kind_of(example.features.get(key, ())) != "int64_list" for key in field.shape_keys):
        return None
    return Form("array", _DTYPES[value.dtype], value.ndim, value.shape[-1] if field.bgr and value.ndim >= 3 else 0)
