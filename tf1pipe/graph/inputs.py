"""The two pipelines' image and label tensors, built in the caller's own graph."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, Callable, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place, UsageError
from tf1pipe.files.paths import Files, resolve
from tf1pipe.files.sources import Source
from tf1pipe.graph import iterator_pipeline, queue_pipeline
from tf1pipe.graph.compat import building, tensorflow
from tf1pipe.graph.decoding import Inputs, parse_and_decode
from tf1pipe.graph.survey import REWRITE, Survey
from tf1pipe.schema.decode.decoder import Decoder, stack
from tf1pipe.schema.infer.inference import infer
from tf1pipe.schema.order import SHUFFLE_BYTES, SHUFFLE_RECORDS, Order
from tf1pipe.schema.overrides import Overrides, SchemaOrPath

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Operation, Tensor


class IteratorInputs(Inputs):
    initializer: Operation
    feed: Callable[[Files], dict[Tensor, object]]  # checks other files, and gives the initialiser's feed_dict for them


def queue_inputs(
    files: Files,
    schema: SchemaOrPath | None = None,
    *,
    epochs: int | None = 1,
    shuffle: bool = False,
    seed: int | None = None,
    batch_size: int | None = None,
    **overrides: Any,
) -> Inputs:
    """Build a queue pipeline in the default graph, to be fetched inside ``with tf1pipe.queue_runners(sess):``.

    The files are read once first, because TensorFlow would pass over some damage and crash on other.
    """
    order = Order(epochs, shuffle, seed, batch_size)
    survey, sources = _check_files(files, {"schema": schema, **overrides}, order)
    with building():
        reader, filename_queue = queue_pipeline.open_reader(sources, order)
        serialized = queue_pipeline.read_one(reader, filename_queue)
        serialized = queue_pipeline.batch(serialized, order, _shuffle_buffer(survey))
        return _decode(survey, serialized)


def iterator_inputs(
    files: Files,
    schema: SchemaOrPath | None = None,
    *,
    epochs: int | None = 1,
    shuffle: bool = False,
    seed: int | None = None,
    batch_size: int | None = None,
    **overrides: Any,
) -> IteratorInputs:
    """Build a reinitialisable iterator in the default graph.

    ``sess.run(inputs.initializer)`` starts it on ``files``, and ``sess.run(inputs.initializer, inputs.feed(other))``
    on others. Files are read once first, as for :func:`queue_inputs`.
    """
    order = Order(epochs, shuffle, seed, batch_size)
    survey, sources = _check_files(files, {"schema": schema, **overrides}, order)
    with building():
        iterator = iterator_pipeline.build_iterator(sources, order, _shuffle_buffer(survey))
        inputs = IteratorInputs(*_decode(survey, iterator.serialized))
    inputs.initializer = iterator.initializer
    inputs.feed = lambda other: iterator.feed_dict(_check_other_files(survey, other, order))
    return inputs


def _check_files(files: Files, options: dict[str, Any], order: Order) -> tuple[Survey, list[Source]]:
    sources = resolve(files)
    survey = Survey(Decoder(infer(sources, Overrides.from_options(options)).settled()))
    filled = _one_compression(sources)
    survey.read(sources, fixed_shapes=order.batch_size is not None)
    return survey, filled


def _check_other_files(built: Survey, files: Files, order: Order) -> list[Source]:
    """Check that other files fit the graph that was built."""
    sources, survey = resolve(files), copy.deepcopy(built)
    filled = _one_compression(sources)
    survey.read(sources, fixed_shapes=order.batch_size is not None)
    needs_another_route = built.route is not None and survey.route is None
    if survey.forms != built.forms or needs_another_route:
        cause = "these records differ in shape or format from those that the graph was built for."
        raise DataError(cause, "Give iterator_inputs all the files, then feed each.", Place(sources[0].path))
    return filled


def _one_compression(sources: Sequence[Source]) -> list[Source]:
    filled = [source for source in sources if source.size]
    for source in filled:
        if source.compression != filled[0].compression:
            raise DataError("one TensorFlow reader cannot mix compressions.", REWRITE, Place(source.path))
    return filled


def _shuffle_buffer(survey: Survey) -> int:
    return max(min(SHUFFLE_RECORDS, SHUFFLE_BYTES // (survey.longest + 1)), 1)


def _decode(survey: Survey, serialized: Tensor) -> Inputs:
    if survey.route:
        inputs = parse_and_decode(serialized, survey.decoder.schema, survey.route)
    else:
        inputs = _decode_in_python(survey, serialized)
    batch_axis = [None] if serialized.shape.ndims == 1 else []
    for tensor, form in zip(inputs, survey.forms):
        if tensor is not None and form and form.shape is not None:
            tensor.set_shape([*batch_axis, *form.shape])
    return inputs


def _decode_in_python(survey: Survey, serialized: Tensor) -> Inputs:
    """TensorFlow has no one decoder for all these records, so NumPy does it, inside the same run."""
    if not any(survey.forms):
        raise UsageError("these records have no picture and no label. Pass image_key or label_key.")

    def one(payload: bytes) -> list[np.ndarray]:
        record = survey.decoder.check(payload)
        values = [value for value in (survey.decoder.image(record.images), record.label) if value is not None]
        return [_as_bytes(value) if np.asarray(value).dtype.kind in "UO" else np.asarray(value) for value in values]

    def many(payloads: np.ndarray) -> list[np.ndarray]:
        return [stack(values) for values in zip(*map(one, payloads))]

    tf = tensorflow()
    dtypes = [tf.as_dtype(form.dtype) for form in survey.forms if form]
    tensors = tf.py_func(many if serialized.shape.ndims == 1 else one, [serialized], dtypes)
    return Inputs(tensors[0] if survey.forms.image else None, tensors[-1] if survey.forms.label else None)


def _as_bytes(texts: str | np.ndarray | np.generic) -> np.ndarray:
    encoded = [text.encode("utf-8", "surrogateescape") for text in np.ravel(np.array(texts, object))]
    return np.array(encoded, object).reshape(np.shape(texts))
