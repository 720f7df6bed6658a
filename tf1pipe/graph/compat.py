"""TensorFlow 1's interface from whichever TensorFlow is installed, with no global switch thrown."""

from __future__ import annotations

import logging
import os
from contextlib import contextmanager
from functools import lru_cache
from types import ModuleType
from typing import TYPE_CHECKING, Iterator, Sequence

from tf1pipe.errors import Error, UsageError, gist
from tf1pipe.files.sources import Source

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, OpError, Session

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


@contextmanager
def building(graph: Graph | None = None) -> Iterator[ModuleType]:
    """Add operations to ``graph`` or the default one, without the deprecation notice that each queue call logs."""
    tf = tensorflow()
    if graph is None and tf.executing_eagerly():
        raise UsageError(
            "a session pipeline needs a graph, but eager execution is on. "
            "Build it inside 'with tf.Graph().as_default():', or read with tf1pipe.QueuePipeline."
        )

    def is_wanted(record: logging.LogRecord) -> bool:
        return "deprecated" not in record.getMessage()

    logger = logging.getLogger("tensorflow")
    logger.addFilter(is_wanted)
    try:
        with (graph or tf.get_default_graph()).as_default():
            yield tf
    finally:
        logger.removeFilter(is_wanted)


def new_session(graph: Graph) -> Session:
    """A session that leaves the GPU to the caller's model."""
    tf = tensorflow()
    config = tf.ConfigProto(device_count={"GPU": 0})
    # Rewriting the graph takes longer than it saves on a handful of operations.
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    if tuple(map(int, tf.__version__.split(".")[:2])) >= (1, 15):
        config.inter_op_parallelism_threads = -1  # run in the calling thread, which saves two hand-overs a record
    return tf.Session(graph=graph, config=config)


def file_names(sources: Sequence[Source]) -> list[bytes]:
    """As bytes, since TensorFlow cannot encode a name that is not UTF-8."""
    return [os.fsencode(source.location) for source in sources]


def describe_error(error: OpError) -> str:
    """Its type and its one line of substance."""
    return f"{type(error).__name__}: {gist(error.message)}"
