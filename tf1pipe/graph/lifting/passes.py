"""Keep seeded randomness fresh from one pass over a dataset to the next.

Each new iterator starts a seeded operation from its first draw again, so Keras would see one order and one set of
crops in every epoch. Here the first pass draws what the queues would, and each later one starts a draw further on.
"""

from __future__ import annotations

import uuid
from typing import TYPE_CHECKING, Callable

from tf1pipe.graph.compat import as_written, map_dataset, tensorflow

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Tensor
    from tensorflow.compat.v1.data import Dataset


def by_number(make: Callable[[Tensor], Dataset]) -> Dataset:
    """Each pass reads ``make(number of earlier passes)``. A new session counts from 0 again."""
    tf = tensorflow()
    name = uuid.uuid4().hex

    def count(key: Tensor) -> Tensor:
        # Unlike a variable, a table needs no initialiser, so a one-shot iterator will do.
        table = tf.raw_ops.MutableHashTableV2(key_dtype=tf.int64, value_dtype=tf.int64, shared_name=name)
        earlier = tf.raw_ops.LookupTableFindV2(table_handle=table, keys=key, default_value=tf.zeros([], tf.int64))
        with tf.control_dependencies(
            [tf.raw_ops.LookupTableInsertV2(table_handle=table, keys=key, values=earlier + 1)]
        ):
            return tf.reshape(earlier, [])

    def one_pass(number: Tensor) -> Dataset:
        tf.get_default_graph().seed = None  # of this function alone; with 0, shuffle fails on a seed that is a tensor
        return make(number)

    return map_dataset(tf.data.Dataset.range(1), count).flat_map(as_written(one_pass))


def with_draws_spent(inputs: Dataset, mapped: Callable[[Dataset], Dataset], draws: Tensor) -> Dataset:
    """``mapped(inputs)``, after that many runs on the first element whose results are thrown away."""
    tf = tensorflow()
    once = tf.data.Dataset.from_tensors(tf.ones([], tf.int64)).repeat()
    times = tf.data.Dataset.from_tensors(draws + 1).concatenate(once)
    repeated = tf.data.Dataset.zip((times, inputs)).flat_map(
        as_written(lambda count, element: tf.data.Dataset.from_tensors(element).repeat(count))
    )
    return mapped(repeated).skip(draws)
