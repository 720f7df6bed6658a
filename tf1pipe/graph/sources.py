"""The two classic ways to get serialised records into a graph."""

from __future__ import annotations

import os
from typing import Any, NamedTuple, Sequence

from tf1pipe.files.sources import Source
from tf1pipe.graph.compat import tensorflow

COMPRESSION_TYPES = {"none": "", "gzip": "GZIP", "zlib": "ZLIB"}


def file_names(sources: Sequence[Source]) -> list[bytes]:
    """As bytes, since TensorFlow cannot encode a name that is not UTF-8."""
    return [os.fsencode(source.location) for source in sources]


def reader_and_queue(
    sources: Sequence[Source], epochs: int | None = 1, shuffle: bool = False, seed: int | None = None
) -> tuple[Any, Any]:
    """A ``TFRecordReader`` and the filename queue that it reads from."""
    tf = tensorflow()
    queue = tf.train.string_input_producer(file_names(sources), num_epochs=epochs, shuffle=shuffle, seed=seed)
    kind = getattr(tf.python_io.TFRecordCompressionType, sources[0].compression.upper())
    return tf.TFRecordReader(options=tf.python_io.TFRecordOptions(kind)), queue


def read_exactly(reader: Any, queue: Any, count: Any) -> Any:
    """``read_up_to`` stops at the end of each file. This goes on into the next."""
    tf = tensorflow()

    def missing(records: Any) -> Any:
        return count - tf.size(records, out_type=tf.int64)

    return tf.while_loop(
        lambda records: missing(records) > 0,
        lambda records: tf.concat([records, reader.read_up_to(queue, missing(records))[1]], 0),
        [reader.read_up_to(queue, count)[1]],
    )


class RecordIterator(NamedTuple):
    """A reinitialisable iterator over whichever files its initialiser is fed."""

    serialized: Any
    initializer: Any
    filenames: Any
    compression: Any

    def feed(self, sources: Sequence[Source]) -> dict[Any, Any]:
        return {self.filenames: file_names(sources), self.compression: COMPRESSION_TYPES[sources[0].compression]}


def record_iterator(
    sources: Sequence[Source], batch_size: int | None, epochs: int | None = 1, shuffle: int = 0, seed: int | None = None
) -> RecordIterator:
    """``sources`` are read if the initialiser is fed nothing. ``shuffle`` is the size of the shuffle buffer."""
    tf = tensorflow()
    filenames = tf.placeholder_with_default(tf.constant(file_names(sources), tf.string), [None], "filenames")
    compression = tf.placeholder_with_default(COMPRESSION_TYPES[sources[0].compression], [], "compression")
    dataset = tf.data.TFRecordDataset(filenames, compression_type=compression)
    if shuffle:
        dataset = dataset.shuffle(shuffle, seed)
    if epochs != 1:
        dataset = dataset.repeat(epochs)
    if batch_size:
        dataset = dataset.batch(batch_size)
    iterator = tf.data.Iterator.from_structure(tf.string, tf.TensorShape([None] if batch_size else []))
    return RecordIterator(iterator.get_next(), iterator.make_initializer(dataset), filenames, compression)
