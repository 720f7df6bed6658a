"""TensorFlow 1's interface from whichever TensorFlow is installed, with no global switch thrown."""

from __future__ import annotations

import logging
import os
from contextlib import contextmanager
from functools import lru_cache
from types import ModuleType
from typing import TYPE_CHECKING, Any, Callable, Iterator, Sequence

from tf1pipe.errors import Error, UsageError, gist
from tf1pipe.files.sources import Source

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, OpError, Session
    from tensorflow.compat.v1.data import Dataset

COMPRESSION_TYPES = {"none": "", "gzip": "GZIP", "zlib": "ZLIB"}


@lru_cache(maxsize=None)
def tensorflow() -> ModuleType:
    """``tf.compat.v1``."""
    try:
        import tensorflow as tf

        return tf.compat.v1
    except (ImportError, TypeError, AttributeError) as error:
        reason = str(error).strip().splitlines()[0]
        remedy = "Install tensorflow 1.13 or later (with 'protobuf<3.21' for 1.x), or use the direct engine."
        raise Error(f"TensorFlow cannot be imported ({reason}). {remedy}") from None


def release() -> tuple[int, ...]:
    """Such as ``(1, 15)``."""
    return tuple(map(int, tensorflow().__version__.split(".")[:2]))


@contextmanager
def building(graph: Graph | None = None) -> Iterator[ModuleType]:
    """Add operations to ``graph`` or the default one."""
    tf = tensorflow()
    if graph is None and tf.executing_eagerly():
        raise UsageError(
            "a session pipeline needs a graph, but eager execution is on. "
            "Build it inside 'with tf.Graph().as_default():', or read with tf1pipe.QueuePipeline."
        )
    with without_deprecations(), (graph or tf.get_default_graph()).as_default():
        yield tf


@contextmanager
def without_deprecations() -> Iterator[None]:
    """Hold back the notice that each queue call logs."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return "deprecated" not in record.getMessage()

    logger = logging.getLogger("tensorflow")
    logger.addFilter(is_wanted)
    try:
        yield
    finally:
        logger.removeFilter(is_wanted)


def new_session(graph: Graph) -> Session:
    """A session that leaves the GPU to the caller's model."""
    tf = tensorflow()
    config = tf.ConfigProto(device_count={"GPU": 0})
    # Rewriting the graph takes longer than it saves on a handful of operations.
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    if release() >= (1, 15):
        config.inter_op_parallelism_threads = -1  # run in the calling thread, which saves two hand-overs a record
    return tf.Session(graph=graph, config=config)


def map_dataset(dataset: Dataset, function: Callable[[Any], object], threads: int | None = None) -> Dataset:
    """``dataset.map``, by TensorFlow 2's rule: in 1's, a StopIteration in a ``py_func`` ends the input in silence."""
    tf = tensorflow()
    if isinstance(dataset, tf.data.Dataset):
        dataset = super(tf.data.Dataset, dataset)  # its base class is TensorFlow 2's
    return dataset.map(as_written(function), threads)


def as_written(function: Callable[..., object]) -> Callable[..., object]:
    """For a dataset to call without AutoGraph, which is slow to start, and which a queue pipeline does not have."""
    if release() < (1, 15):
        return function
    wrapped: Callable[..., object] = tensorflow().autograph.experimental.do_not_convert()(function)
    return wrapped


def as_version_1(dataset: Dataset) -> Dataset:
    """With ``output_shapes``, ``make_one_shot_iterator`` and the rest. Keras and eager code take it too."""
    version_1 = tensorflow().data.Dataset
    return dataset if isinstance(dataset, version_1) else version_1.zip(dataset)


def file_names(sources: Sequence[Source]) -> list[bytes]:
    """As bytes, since TensorFlow cannot encode a name that is not UTF-8."""
    return [os.fsencode(source.location) for source in sources]


def describe_error(error: OpError) -> str:
    """Its type and its one line of substance."""
    return f"{type(error).__name__}: {gist(error.message)}"
