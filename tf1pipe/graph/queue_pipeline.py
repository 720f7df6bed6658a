"""The classic queue pipeline, from the file names down to the one ``session.run([image, label])``.

``scripts/dump_queue.py`` and ``tf1pipe.QueuePipeline`` run :class:`QueueSession`. ``queue_inputs`` builds the same
operations in the caller's own graph, and leaves the Coordinator and the run to the caller.

Two more steps stand around this file, because TensorFlow passes over some damage and cannot reach some files: records
are checked beforehand (``schema/decode/spans.py``), and fed where it cannot read them (``readers/graph_engine.py``).
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Sequence

from tf1pipe.files.sources import Source
from tf1pipe.graph.compat import building, file_names, tensorflow
from tf1pipe.graph.routes import Route
from tf1pipe.graph.runners import queue_runners
from tf1pipe.graph.session import Fetched, PipelineSession
from tf1pipe.schema.order import Order

if TYPE_CHECKING:
    from tensorflow.compat.v1 import QueueBase, Tensor, TFRecordReader


def open_reader(sources: Sequence[Source], order: Order) -> tuple[TFRecordReader, QueueBase]:
    tf = tensorflow()
    # 1. A queue of file names. It registers a runner, whose thread will fill it and close it after the last epoch.
    filename_queue = tf.train.string_input_producer(
        file_names(sources), num_epochs=order.epochs, shuffle=order.shuffle, seed=order.seed
    )
    compression = getattr(tf.python_io.TFRecordCompressionType, sources[0].compression.upper())
    return tf.TFRecordReader(options=tf.python_io.TFRecordOptions(compression)), filename_queue


def read_one(reader: TFRecordReader, filename_queue: QueueBase) -> Tensor:
    # 2. Each run of this operation takes the next record, and the next file when one ends.
    _, serialized = reader.read(filename_queue)
    return serialized


def batch(serialized: Tensor, order: Order, shuffle_buffer: int) -> Tensor:
    # 3. Batch the records while they are still strings. Those always fit one queue, whatever the pictures' sizes, and
    # a picture cannot drift from its label while both are inside one string.
    tf = tensorflow()
    size = order.batch_size or 1
    if order.shuffle:
        capacity = shuffle_buffer + 2 * size
        records = tf.train.shuffle_batch(
            [serialized], size, capacity, shuffle_buffer, seed=order.seed, allow_smaller_final_batch=True
        )
        return records if order.batch_size else records[0]
    if order.batch_size:
        return tf.train.batch([serialized], size, capacity=2 * size, allow_smaller_final_batch=True)
    return serialized


class QueueSession(PipelineSession):
    def start(self, sources: Sequence[Source]) -> None:
        self.close()  # a closed queue cannot be opened again, so each start has its own graph
        graph = tensorflow().Graph()
        with building(graph) as tf:
            reader, filename_queue = open_reader(sources, Order())
            if self.batch_size:
                # Not batch(): its thread would read ahead, into records that have not been checked yet.
                self._count = tf.placeholder(tf.int64, [])
                self.serialized = read_exactly(reader, filename_queue, self._count)
            else:
                self.serialized = read_one(reader, filename_queue)
        self.is_compressed = sources[0].compression != "none"
        self.open(graph)
        # 4. A Coordinator and the runners' threads. Without them the first run would wait for ever.
        self.scope.enter_context(queue_runners(self.session))

    def fetch(self, route: Route | None, count: int) -> Fetched:
        # 5. tf.parse_single_example, then decode_raw and reshape, or a picture decoder (decoding.py).
        image, label = self.parse_and_decode(route)
        feed_dict = {self._count: count} if self.batch_size else None
        if self.is_compressed:
            return self.fetch_with_payloads(image, label, feed_dict)
        # 6. One run for both. Every run reads anew, so two would give one record's image and the next one's label.
        image_value, label_value = self.session.run([image, label], feed_dict)
        return Fetched(image_value, label_value)


def read_exactly(reader: TFRecordReader, filename_queue: QueueBase, count: Tensor) -> Tensor:
    """A vector of ``count`` records. ``read_up_to`` alone stops at the end of each file."""
    tf = tensorflow()

    def missing(records: Tensor) -> Tensor:
        return count - tf.size(records, out_type=tf.int64)

    def read_more(records: Tensor) -> Tensor:
        _, more = reader.read_up_to(filename_queue, missing(records))
        return tf.concat([records, more], 0)

    _, first = reader.read_up_to(filename_queue, count)
    # The identity can be fed, which a loop's own result cannot.
    return tf.identity(tf.while_loop(lambda records: missing(records) > 0, read_more, [first]))
