"""Batchers and chains of queues give what the queues give."""

import pytest
import tf_slim

from tests.graph.lifting.twins import files, from_dataset, hand_made, numbers, rows, same_batches, same_records, tf

WHOLE = {"allow_smaller_final_batch": True}
FEATURES = {"image": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)}


def record(queue):
    features = tf.parse_single_example(tf.TFRecordReader().read(queue).value, FEATURES)
    return [features["label"], tf.reshape(tf.decode_raw(features["image"], tf.uint8), [2, 2, 3])]


@pytest.mark.parametrize("smaller, sizes", [(False, [5] * 4), (True, [5] * 4 + [4])])
def test_the_last_batch(shards, smaller, sizes):
    batches = same_batches(lambda: tf.train.batch(record(files(shards, 2)), 5, allow_smaller_final_batch=smaller))
    assert [len(labels) for labels, _ in batches] == sizes


def test_shuffling_with_threads_keeps_each_record_whole(shards):
    found = same_records(lambda: tf.train.shuffle_batch(record(files(shards, 2)), 5, 20, 9, num_threads=3, **WHOLE))
    assert [label for label, _ in found] != list(range(12)) * 2


def test_a_shuffle_with_no_minimum_still_shuffles():
    found = from_dataset(lambda: tf.train.shuffle_batch([numbers(50)], 1, 50, 0))
    assert found != sorted(found) == [[number] for number in range(50)]


def test_readers_that_share_their_files_mix_them(shards):
    def build():
        queue = files(shards)
        return tf.train.batch_join([record(queue) for _ in range(3)], 5, **WHOLE)

    assert [label for label, _ in same_records(build)][:4] == [0, 5, 1, 6]


def test_sources_of_different_lengths_are_joined_whole(shards):
    def build():
        sources = [record(files(shards[:1])), record(files(shards[2:], 3))]
        return tf.train.shuffle_batch_join(sources, 4, 20, 5, **WHOLE)

    assert len(same_records(build)) == 5 + 3 * 7


def test_each_way_of_preprocessing_gets_its_share():
    def build():
        number = numbers(12)
        ways = [[number, tf.cond(number < 99, lambda at=at: number * 0 + at, lambda: -1)] for at in range(3)]
        return tf.train.batch_join(ways, 4)

    assert rows(from_dataset(build)) == [(number, number % 3) for number in range(12)]


def ragged(number):
    return [tf.range(number), tf.fill([number], "x"), tf.fill([number % 3, 2], True)]


def keep_odd(number, **options):
    return tf.train.maybe_batch([number], tf.equal(number % 2, 1), 2, **options)


def sparse(shards, many):
    reader, features = tf.TFRecordReader(), {"tags": tf.VarLenFeature(tf.int64), "label": FEATURES["label"]}
    if many:
        return tf.parse_example(reader.read_up_to(files(shards), 4).values, features)
    return tf.parse_single_example(reader.read(files(shards)).value, features)


def chain():
    queue = tf.FIFOQueue(5, [tf.int32, tf.string], names=["number", "text"])
    number = numbers(9)
    taken = hand_made(queue, queue.enqueue({"number": tf.range(number), "text": tf.as_string(number)})).dequeue()
    batch = tf.train.batch(taken, 2, shapes=[[None], []], dynamic_pad=True)
    return tf_slim.prefetch_queue.prefetch_queue(batch, dynamic_pad=True).dequeue()


def filter_by_shape():
    number = numbers(9)
    return tf.train.maybe_batch([tf.fill([number % 2 + 1], number)], tf.equal(number % 2, 1), 2, shapes=[[2]])


ORDERED = {
    "padding": lambda: tf.train.batch(ragged(numbers(7)), 3, dynamic_pad=True, **WHOLE),
    "many": lambda: tf.train.batch([tf.range(numbers(6))], 4, enqueue_many=True, **WHOLE),
    "maybe": lambda: keep_odd(numbers(9)),
    "maybe by rows": lambda: keep_odd(tf.range(numbers(7)), enqueue_many=True),
    "maybe many": lambda: tf.train.maybe_batch([tf.range(numbers(6))], tf.identity(True) & True, 2, enqueue_many=True),
    "maybe of another shape": filter_by_shape,
    "a computed size": lambda: tf.train.batch([numbers(7)], tf.placeholder_with_default(3, [])),
    "a chain": chain,
    "batches of batches": lambda: tf.train.batch([tf.train.batch([numbers(13)], 2) * 2], 3) + 1,
    "inputs side by side": lambda: [tf.train.batch([numbers(9)], 2), tf.train.batch([numbers(20)], 3)],
}


@pytest.mark.parametrize("name", ORDERED)
def test_ordered_batches(name):
    same_batches(ORDERED[name])


@pytest.mark.parametrize("many", [False, True])
def test_sparse_tensors(shards, many):
    same_batches(lambda: tf.train.batch(sparse(shards, many), 5, enqueue_many=many, **WHOLE))


def test_sparse_rows_are_kept_with_their_labels(shards):
    def build():
        features = sparse(shards, many=True)
        return tf.train.maybe_batch(features, features["label"] > 2, 4, enqueue_many=True)

    same_batches(build)


def test_towers_take_batches_in_turn():
    def build():
        queue = tf_slim.prefetch_queue.prefetch_queue([tf.train.batch([numbers(10)], 2)])
        return queue.dequeue(), queue.dequeue()

    assert from_dataset(build) == [[[0, 1], [2, 3]], [[4, 5], [6, 7]]]


def test_a_provider_of_slim(shards):
    def build():
        decoding = tf_slim.tfexample_decoder
        decoder = decoding.TFExampleDecoder(FEATURES, {name: decoding.Tensor(name) for name in FEATURES})
        source = tf_slim.dataset.Dataset(shards, tf.TFRecordReader, decoder, 12, {})
        provider = tf_slim.dataset_data_provider.DatasetDataProvider(source, num_readers=2, num_epochs=2)
        key, image, label = provider.get(["record_key", "image", "label"])
        batch = tf.train.batch([tf.reshape(key, []), image, label], 4, num_threads=2)
        return tf_slim.prefetch_queue.prefetch_queue(batch).dequeue()

    assert len(same_records(build)) == 24


def test_a_record_of_the_wrong_shape_is_an_error():
    def build():
        value = tf.range(numbers(4) + 2)
        value.set_shape([2])
        return tf.train.batch([value], 1)

    with pytest.raises(tf.errors.InvalidArgumentError, match="hape"):
        from_dataset(build)
