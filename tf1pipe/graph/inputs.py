"""Image and label tensors in the caller's own graph."""

from __future__ import annotations

import copy
from typing import Any, Callable, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place, UsageError
from tf1pipe.files.paths import Files, resolve
from tf1pipe.files.sources import Source
from tf1pipe.graph import sources as pieces
from tf1pipe.graph.compat import building
from tf1pipe.graph.decoding import decode
from tf1pipe.graph.survey import REWRITE, Survey
from tf1pipe.schema.decode.decoder import Decoder, stack
from tf1pipe.schema.infer.inference import infer
from tf1pipe.schema.order import SHUFFLE_BYTES, SHUFFLE_RECORDS, Order
from tf1pipe.schema.overrides import Overrides


class Inputs(NamedTuple):
    """Fetch both in one run. Either is None if the records have none."""

    image: Any
    label: Any


class IteratorInputs(Inputs):
    initializer: Any
    feed: Callable[[Files], dict[Any, Any]]  # checks other files, and gives the initialiser's feed_dict for them


def queue_inputs(
    files: Files,
    schema: Any = None,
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
    survey, sources = _survey(files, schema, Order(epochs, shuffle, seed, batch_size), overrides)
    with building() as tf:
        reader, queue = pieces.reader_and_queue(sources, epochs, shuffle, seed)
        serialized = reader.read(queue)[1]
        size = batch_size or 1
        if shuffle:
            capacity = _buffer_size(survey) + 2 * size
            serialized = tf.train.shuffle_batch(
                [serialized], size, capacity, _buffer_size(survey), seed=seed, allow_smaller_final_batch=True
            )
            serialized = serialized if batch_size else serialized[0]
        elif batch_size:
            serialized = tf.train.batch([serialized], size, capacity=2 * size, allow_smaller_final_batch=True)
        return Inputs(*_tensors(tf, survey, serialized))


def iterator_inputs(
    files: Files,
    schema: Any = None,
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
    survey, sources = _survey(files, schema, Order(epochs, shuffle, seed, batch_size), overrides)
    with building() as tf:
        iterator = pieces.record_iterator(sources, batch_size, epochs, _buffer_size(survey) * bool(shuffle), seed)
        inputs = IteratorInputs(*_tensors(tf, survey, iterator.serialized))
    inputs.initializer = iterator.initializer
    inputs.feed = lambda other: iterator.feed(_admit(survey, other, batch_size is not None))
    return inputs


def _survey(files: Files, schema: Any, order: Order, overrides: dict[str, Any]) -> tuple[Survey, list[Source]]:
    sources = resolve(files)
    survey = Survey(Decoder(infer(sources, Overrides.from_options({"schema": schema, **overrides})).settled()))
    filled = _one_compression(sources)
    survey.read(sources, fixed_shapes=order.batch_size is not None)
    return survey, filled


def _admit(built: Survey, files: Files, batched: bool) -> list[Source]:
    """Check that other files fit the graph that was built."""
    sources, survey = resolve(files), copy.deepcopy(built)
    filled = _one_compression(sources)
    survey.read(sources, fixed_shapes=batched)
    if survey.forms != built.forms or built.route and survey.route is None:
        cause = "these records differ in shape or format from those that the graph was built for."
        raise DataError(cause, "Give iterator_inputs all the files, then feed each.", Place(sources[0].path))
    return filled


def _one_compression(sources: Sequence[Source]) -> list[Source]:
    filled = [source for source in sources if source.size]
    for source in filled:
        if source.compression != filled[0].compression:
            raise DataError("one TensorFlow reader cannot mix compressions.", REWRITE, Place(source.path))
    return filled


def _buffer_size(survey: Survey) -> int:
    return max(min(SHUFFLE_RECORDS, SHUFFLE_BYTES // (survey.longest + 1)), 1)


def _tensors(tf: Any, survey: Survey, serialized: Any) -> list[Any]:
    batched = serialized.shape.ndims == 1
    if survey.route:
        tensors = decode(serialized, survey.decoder.schema, survey.route)
    else:
        tensors = _decode_in_python(tf, survey, serialized)
    for tensor, form in zip(tensors, survey.forms):
        if form and form.shape is not None:
            tensor.set_shape([None] * batched + list(form.shape))
    return tensors


def _decode_in_python(tf: Any, survey: Survey, serialized: Any) -> list[Any]:
    """TensorFlow has no one decoder for all these records, so NumPy does it, inside the same run."""
    if not any(survey.forms):
        raise UsageError("these records have no picture and no label. Pass image_key or label_key.")

    def one(payload: bytes) -> list[Any]:
        record = survey.decoder.check(payload)
        values = [value for value in (survey.decoder.image(record.images), record.label) if value is not None]
        return [_as_bytes(value) if np.asarray(value).dtype.kind in "UO" else value for value in values]

    def many(payloads: np.ndarray) -> list[Any]:
        return [stack(values) for values in zip(*map(one, payloads))]

    dtypes = [tf.as_dtype(form.dtype) for form in survey.forms if form]
    tensors = iter(tf.py_func(many if serialized.shape.ndims == 1 else one, [serialized], dtypes))
    return [form and next(tensors) for form in survey.forms]


def _as_bytes(texts: Any) -> np.ndarray:
    encoded = [text.encode("utf-8", "surrogateescape") for text in np.ravel(np.array(texts, object))]
    return np.array(encoded, object).reshape(np.shape(texts))
