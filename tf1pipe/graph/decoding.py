"""The recipe in TensorFlow: from serialised Examples to image and label tensors."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Callable, Iterable, NamedTuple

from tf1pipe.graph.compat import tensorflow
from tf1pipe.graph.routes import Form, Route
from tf1pipe.schema.decode.recipe import Operations
from tf1pipe.schema.model import LISTS, Field, Schema, split_size

if TYPE_CHECKING:
    from tensorflow.compat.v1 import DType, FixedLenSequenceFeature, Tensor


class Inputs(NamedTuple):
    """Fetch both in one run. Either is None if the records have none."""

    image: Tensor | None
    label: Tensor | None


def parse_and_decode(serialized: Tensor, schema: Schema, route: Route) -> Inputs:
    """One record gives its image and label, and a vector of records a batch of each."""
    batched = serialized.shape.ndims == 1
    pixels = replace(schema.image, shape=route.shape) if schema.image and route.shape else schema.image
    features = parse(serialized, [(pixels, route.image), (schema.label, route.label)])
    image = label = None
    if pixels and route.image:
        image = GraphOperations(pixels, route.image, features, batched).read()
    if schema.label and route.label:
        label = GraphOperations(schema.label, route.label, features, batched).read()
    return Inputs(image, label)


def parse(serialized: Tensor, fields: Iterable[tuple[Field | None, Form | None]]) -> dict[str, Tensor]:
    """The stored values of these fields and of their sizes, by key, from one record or a vector of them."""
    tf = tensorflow()
    sizes, values = {}, {}
    for field, form in fields:
        if field is None or form is None:
            continue
        if form.decoder == "array":
            sizes.update(dict.fromkeys(field.shape_keys, _any_length(tf.int64)))
        dtype = tf.as_dtype(LISTS.get(field.encoding, "string"))
        values[field.key] = _any_length(dtype) if form.is_list_in(field) else tf.FixedLenFeature([], dtype)
    parser = tf.parse_example if serialized.shape.ndims == 1 else tf.parse_single_example
    features: dict[str, Tensor] = parser(serialized, {**sizes, **values})
    return features


def _any_length(dtype: DType) -> FixedLenSequenceFeature:
    return tensorflow().FixedLenSequenceFeature([], dtype, allow_missing=True)


class GraphOperations(Operations["Tensor", "Tensor"]):
    def __init__(self, field: Field, form: Form, features: dict[str, Tensor], batched: bool) -> None:
        self.field, self.form, self.features, self.batched = field, form, features, batched
        self.tf = tensorflow()

    def read(self) -> Tensor:
        value = self.features[self.field.key]
        if self.form.decoder == "bytes":
            return self.unwrap(value) if self.field.wrapping else value
        array = self.run(value)
        if self.form.decoder == "array" and self.form.rank == 0 and self.field.encoding == "raw":
            return self.tf.reshape(array, [-1] if self.batched else [])
        return array

    def unwrap(self, value: Tensor) -> Tensor:
        # TensorFlow knows only the URL-safe alphabet.
        return self.tf.decode_base64(self.tf.regex_replace(self.tf.regex_replace(value, r"\+", "-"), "/", "_"))

    def decode_picture(self, value: Tensor) -> Tensor:
        image, form = self.tf.image, self.form
        if form.decoder == "jpeg":
            # The default method is up to 6 levels away from every other decoder.
            return self._each(lambda data: image.decode_jpeg(data, form.channels, dct_method="INTEGER_ACCURATE"), value)
        # Without the dtype, a 16-bit picture silently loses its low bytes.
        return self._each(lambda data: image.decode_png(data, dtype=self.tf.as_dtype(form.dtype)), value)

    def parse_tensor(self, value: Tensor) -> Tensor:
        return self._each(lambda data: self.tf.parse_tensor(data, self.tf.as_dtype(self.form.dtype)), value)

    def view(self, value: Tensor) -> Tensor:
        return self.tf.decode_raw(value, self.tf.as_dtype(self.form.dtype))

    def cast(self, values: Tensor) -> Tensor:
        return self.tf.cast(values, self.form.dtype)

    def reshape(self, array: Tensor) -> Tensor:
        tf, shape = self.tf, self.field.shape
        lead = [tf.shape(array, out_type=tf.int64)[0]] if self.batched else []
        if isinstance(shape, str):
            sizes = self._sizes(shape)
            return tf.reshape(array, tf.concat([lead, sizes], 0) if lead else sizes)
        sizes = [self._size(size) for size in shape or ()]
        return tf.reshape(array, tf.convert_to_tensor(lead + sizes, tf.int64))

    def channels_last(self, array: Tensor) -> Tensor:
        if self.form.rank < 3:
            return array
        *lead, channels, height, width = range(self.form.rank + 1 if self.batched else self.form.rank)
        return self.tf.transpose(array, [*lead, height, width, channels])

    def swap_red_and_blue(self, array: Tensor) -> Tensor:
        order = [2, 1, 0, 3][: self.form.channels]
        return self.tf.gather(array, order, axis=-1) if self.form.channels in (3, 4) else array

    def _size(self, size: int | str) -> int | Tensor:
        if isinstance(size, int):
            return size
        key, position = split_size(size)
        return self._sizes(key)[position or 0]

    def _sizes(self, key: str) -> Tensor:
        """A batch takes this route only if its records have one shape."""
        return self.features[key][0] if self.batched else self.features[key]

    def _each(self, function: Callable[[Tensor], Tensor], value: Tensor) -> Tensor:
        if not self.batched:
            return function(value)
        return self.tf.map_fn(function, value, dtype=self.tf.as_dtype(self.form.dtype))
