"""Producers and readers give what their queues give."""

import gzip
import zlib

import numpy as np
import pytest

from tests import data
from tests.graph.lifting.twins import files, from_dataset, hand_made, numbers, same_batches, tf
from tf1pipe.errors import DataWarning

PRODUCERS = {
    "strings": lambda: files(["a", "b\0", "c"], 2).dequeue(),
    "a tensor of strings": lambda: files(tf.constant(["a", "b"]) + "x").dequeue(),
    "range": lambda: numbers(tf.constant(2) + 3, 2),
    "slices": lambda: tf.train.slice_input_producer([["a", "b", "c"], np.eye(3)], 2, shuffle=False),
    "rows": lambda: tf.train.input_producer(np.eye(3), num_epochs=1, shuffle=False).dequeue_many(2),
    "seeded": lambda: tf.train.range_input_producer(9, 3, seed=7).dequeue(),
    "a variable": lambda: tf.train.slice_input_producer([tf.Variable([1.5, 2.5], trainable=False)], 1, False),
    "large and computed": lambda: tf.train.slice_input_producer(
        [tf.cast(np.arange(3000).reshape(3, -1), tf.float32) / 2, np.array([b"\0"] * 300, object)], 1, False
    ),
    "limit_epochs": lambda: tf.train.batch([tf.train.limit_epochs(tf.range(5), 2)], 3, enqueue_many=True),
}


@pytest.mark.parametrize("name", PRODUCERS)
def test_producers(name):
    same_batches(PRODUCERS[name])


def test_an_input_without_epochs_goes_on():
    assert same_batches(lambda: numbers(3, None), most=8) == [0, 1, 2, 0, 1, 2, 0, 1]


def test_a_pattern(shards):
    def build():
        return files(tf.train.match_filenames_once("[ac].tfrecord")).dequeue()

    assert sorted(name[-10:] for name in same_batches(build)) == [b"a.tfrecord", b"c.tfrecord"]


def test_producers_with_one_seed_stay_paired():
    def build():
        return [tf.train.range_input_producer(20, 2, seed=3).dequeue() for _ in range(2)]

    assert all(one == other for one, other in same_batches(build))


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_record_files_and_their_keys(here, compression):
    data.write(here / "a", [b"one", b"", b"three"], compression)
    data.write(here / "b", [b"four"], compression)
    options = tf.io.TFRecordOptions(compression)
    assert len(same_batches(lambda: tf.TFRecordReader(options=options).read(files(["a", "b"], 2)))) == 8


@pytest.mark.parametrize("skipped", [0, 2])
@pytest.mark.parametrize("inner", [b"23", b"2\r3\r\r"])
def test_lines_as_people_save_them(here, skipped, inner):
    contents = {"a": b"\xef\xbb\xbfh\r\n1\r\n\r\n" + inner + b"\n\xff", "b": b"", "c": b"h\n\r", "d": b"h\nh\n\0\n\n"}
    for name, content in contents.items():
        (here / name).write_bytes(content)
    same_batches(lambda: tf.TextLineReader(skipped).read(files(list(contents))))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"header_bytes": 3, "footer_bytes": 5},
        {"header_bytes": 1, "footer_bytes": 2, "hop_bytes": 3},
        {"hop_bytes": 7},
        {"encoding": "GZIP", "footer_bytes": 3},
        {"encoding": "ZLIB"},
    ],
)
def test_fixed_length_records(here, options):
    compress = {"GZIP": gzip.compress, "ZLIB": zlib.compress}.get(options.get("encoding"), bytes)
    for name, content in {"a": range(24), "b": range(100, 116), "c": range(options.get("header_bytes", 0))}.items():
        (here / name).write_bytes(compress(bytes(content)))
    same_batches(lambda: tf.FixedLengthRecordReader(4, **options).read(files(["a", "c", "b"])))


def test_a_file_without_its_header_does_not_end_the_input(here):
    (here / "a").write_bytes(b"")
    (here / "b").write_bytes(b"hhab")
    assert from_dataset(lambda: tf.FixedLengthRecordReader(1, 2).read(files(["a", "b"])).value) == [b"a", b"b"]


def test_a_part_of_a_record_is_left_out_with_a_warning(here):
    (here / "a").write_bytes(bytes(range(11)))
    with pytest.warns(DataWarning, match="a has 3 bytes after its last whole record"):
        assert len(same_batches(lambda: tf.FixedLengthRecordReader(4).read(files(["a", "a"])).value)) == 4


@pytest.mark.parametrize("reader", [tf.TFRecordReader, tf.WholeFileReader, tf.IdentityReader])
def test_read_up_to(shards, reader):
    same_batches(lambda: reader().read_up_to(files(shards), 3))


def test_one_whole_file_reader_on_two_queues(shards):
    def build():
        reader = tf.WholeFileReader()
        return reader.read(files(shards)), reader.read(files(shards[::-1])).value

    assert len(same_batches(build)) == 3


def test_python_may_end_the_input_that_it_makes():
    def build():
        values = iter(np.arange(6).reshape(3, 2))
        queue = tf.FIFOQueue(4, tf.int64, [[]])
        return hand_made(queue, queue.enqueue_many([tf.py_func(lambda: next(values), [], tf.int64)])).dequeue()

    assert same_batches(build) == list(range(6))


def test_generators_of_different_lengths_are_read_whole():
    def build():
        sources = [iter(np.arange(2)), iter(np.arange(2, 9))]
        return tf.train.batch_join(
            [[tf.py_func(lambda one=one: next(one), [], tf.int64)] for one in sources], 1, shapes=[[]]
        )

    assert sorted(from_dataset(build)) == [[number] for number in range(9)]


def test_a_runner_that_would_be_started_by_hand():
    def build():
        queue = tf.FIFOQueue(4, tf.int32, [[]])
        tf.train.QueueRunner(queue, [queue.enqueue(numbers(3))])
        return queue.dequeue()

    assert from_dataset(build) == [0, 1, 2]


def test_a_missing_file_is_an_error_when_it_is_reached(shards):
    def build():
        return tf.TFRecordReader().read(files([shards[0], "absent"])).value

    assert len(from_dataset(build, most=5)) == 5
    with pytest.raises(tf.errors.NotFoundError, match="absent"):
        from_dataset(build)
