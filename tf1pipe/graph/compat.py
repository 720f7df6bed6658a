"""TensorFlow 1's interface from whichever TensorFlow is installed, with no global switch thrown."""

from __future__ import annotations

import logging
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Iterator

from tf1pipe.errors import Error, UsageError


@lru_cache(maxsize=None)
def tensorflow() -> Any:
    """``tf.compat.v1``."""
    try:
        import tensorflow as tf

        return tf.compat.v1
    except (ImportError, TypeError, AttributeError) as error:
        reason = str(error).strip().splitlines()[0]
        remedy = "Install tensorflow 1.13 or later (with 'protobuf<3.21' for 1.x), or use the direct engine."
        raise Error(f"TensorFlow cannot be imported ({reason}). {remedy}") from None


@contextmanager
def building(graph: Any = None) -> Iterator[Any]:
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


def new_session(graph: Any) -> Any:
    """A session that leaves the GPU to the caller's model."""
    tf = tensorflow()
    config = tf.ConfigProto(device_count={"GPU": 0})
    # Rewriting the graph takes longer than it saves on a handful of operations.
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    if tuple(map(int, tf.__version__.split(".")[:2])) >= (1, 15):
        config.inter_op_parallelism_threads = -1  # run in the calling thread, which saves two hand-overs a record
    return tf.Session(graph=graph, config=config)
