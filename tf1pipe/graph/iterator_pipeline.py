"""The reinitialisable iterator pipeline, from the placeholder down to the one ``session.run([image, label])``.

``scripts/dump_iterator.py`` and ``tf1pipe.IteratorPipeline`` run :class:`IteratorSession`. ``iterator_inputs`` builds
the same operations in the caller's own graph, and leaves the runs to the caller.

Two more steps stand around this file, because TensorFlow passes over some damage and cannot reach some files: records
are checked beforehand (``schema/decode/spans.py``), and fed where it cannot read them (``readers/graph_engine.py``).
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Sequence

from tf1pipe.files.sources import Source
from tf1pipe.graph.compat import COMPRESSION_TYPES, building, file_names, tensorflow
from tf1pipe.graph.routes import Route
from tf1pipe.graph.session import Fetched, PipelineSession
from tf1pipe.schema.order import Order

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Operation, Tensor


class RecordIterator(NamedTuple):
    serialized: Tensor
    initializer: Operation
    filenames: Tensor
    compression: Tensor

    def feed_dict(self, sources: Sequence[Source]) -> dict[Tensor, object]:
        """What makes the initialiser start on these files."""
        return {self.filenames: file_names(sources), self.compression: COMPRESSION_TYPES[sources[0].compression]}


def build_iterator(sources: Sequence[Source], order: Order, shuffle_buffer: int = 1) -> RecordIterator:
    tf = tensorflow()
    # 1. The file names are a placeholder, so one graph can read any files. Fed nothing, it reads these.
    filenames = tf.placeholder_with_default(tf.constant(file_names(sources), tf.string), [None], "filenames")
    compression = tf.placeholder_with_default(COMPRESSION_TYPES[sources[0].compression], [], "compression")
    # 2. A dataset only describes the reading. It needs no queue, no runner and no Coordinator.
    dataset = tf.data.TFRecordDataset(filenames, compression_type=compression)
    if order.shuffle:
        dataset = dataset.shuffle(shuffle_buffer, order.seed)
    if order.epochs != 1:
        dataset = dataset.repeat(order.epochs)
    if order.batch_size:
        dataset = dataset.batch(order.batch_size)
    # 3. The iterator knows only the type and shape of its elements. Its initialiser ties it to a dataset.
    shape = tf.TensorShape([None] if order.batch_size else [])
    iterator = tf.data.Iterator.from_structure(tf.string, shape)
    return RecordIterator(iterator.get_next(), iterator.make_initializer(dataset), filenames, compression)


class IteratorSession(PipelineSession):
    def start(self, sources: Sequence[Source]) -> None:
        if not self.is_open:
            graph = tensorflow().Graph()
            with building(graph):
                self._iterator = build_iterator(sources[:1], Order(batch_size=self.batch_size))
            self.serialized = self._iterator.serialized
            self.open(graph)
        self.is_compressed = sources[0].compression != "none"
        # 4. Running the initialiser starts a pass. Unlike a closed queue, an iterator can start again.
        self.session.run(self._iterator.initializer, self._iterator.feed_dict(sources))

    def fetch(self, route: Route | None, count: int) -> Fetched:
        # 5. tf.parse_single_example, then decode_raw and reshape, or a picture decoder (decoding.py).
        image, label = self.parse_and_decode(route)
        if self.is_compressed:
            return self.fetch_with_payloads(image, label)
        # 6. One run for both. Every run reads anew, so two would give one record's image and the next one's label.
        image_value, label_value = self.session.run([image, label])
        return Fetched(image_value, label_value)
