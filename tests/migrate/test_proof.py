"""Right ports pass the proof and wrong ones fail it. Both sides are written by hand here, and read in this process."""

import random
import threading

import numpy as np
import pytest

from tests.old_code.fixtures import IS_TF1
from tf1pipe.graph.compat import as_written, tensorflow
from tf1pipe.migrate.proving import verdict
from tf1pipe.migrate.proving.datasets import read_dataset
from tf1pipe.migrate.proving.evidence import Unproved, Unreadable
from tf1pipe.migrate.proving.queues import read_queues

pytestmark = pytest.mark.timeout(120)

tf = tensorflow()
Dataset = tf.data.Dataset
FILES = ["raw.tfrecords", "more.tfrecords"]  # with the labels 0 to 9, and 10 to 19
PHOTOS = [f"photo{number}.png" for number in range(4)]
MASKS = [f"mask{number}.png" for number in range(4)]


@pytest.fixture(autouse=True)
def among_the_data(data_folder, monkeypatch):
    monkeypatch.chdir(data_folder)


def read_old(build, batches=None, timeout=30):
    with tf.Graph().as_default():
        return read_queues(tf.nest.flatten(build()), batches, timeout)


def check(old, port):
    evidence, terms = old
    with tf.Graph().as_default():
        values = tf.data.make_one_shot_iterator(port()).get_next()
        new = read_dataset(tf.nest.flatten(values), terms, 30)
    verdict.check(evidence, new, terms)
    return new


def mapped(dataset, function, threads=None):
    return dataset.map(as_written(function), threads)


def decode(record):
    spec = {"image_raw": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)}
    features = tf.parse_single_example(record, spec)
    image = tf.reshape(tf.decode_raw(features["image_raw"], tf.uint8), [8, 8, 3])
    return tf.cast(image, tf.float32) / 255, features["label"]


def record_of(files=FILES, epochs=2, shuffle=False, seed=None):
    return decode(tf.TFRecordReader().read(tf.train.string_input_producer(files, epochs, shuffle, seed))[1])


def names():
    return Dataset.from_tensor_slices(FILES)


def records(files):
    return mapped(files.flat_map(as_written(lambda name: tf.data.TFRecordDataset(name))), decode)


def plain(epochs=2):
    return records(names().repeat(epochs))


def mixed(epochs=2, seed=None):
    return records(names().shuffle(2, seed).repeat(epochs))


def altered(change):
    return lambda: mapped(plain(), change).batch(6)


def shifted(image, label):
    return image, (label + 1) % 20


def one_bit_off(image, label):
    """In the last record of an epoch alone."""
    bits = tf.bitcast(image, tf.int32) + tf.cast(tf.equal(label, 19), tf.int32)
    return tf.bitcast(bits, tf.float32), label


def of_unknown_size(image, label):
    return tf.placeholder_with_default(image, [None, None, 3]), label


def distort(image, label, most=0.3):
    image = tf.image.random_flip_left_right(tf.random_crop(image, [6, 6, 3]))
    return tf.image.random_brightness(image, most), label


def noisy(image, label, scale=1):
    def add_noise(array):
        return array + np.float32(scale * np.random.rand() + random.random())

    return tf.reshape(tf.py_func(add_noise, [image], tf.float32), [8, 8, 3]), label


def crop_both(image, label, seeds=(7, 7)):
    return [tf.random_crop(image, [4, 4, 3], seed=seed) for seed in seeds]


def box_of(image, label):
    begin, size, _ = tf.image.sample_distorted_bounding_box([8, 8, 3], [[[0.0, 0.0, 1.0, 1.0]]])
    return tf.reshape(tf.image.resize_images(tf.slice(image, begin, size), [4, 4]), [4, 4, 3]), label


def ragged(image, label):
    return tf.range(label % 4 + 1) + label + 1, label


def sparse(image, label):
    return tf.SparseTensor([[label % 3]], [label], [3]), label


def rows():
    return tf.range(10), tf.range(10) * 100


def file_of(files, seed):
    return tf.WholeFileReader().read(tf.train.string_input_producer(files, 4, seed=seed))[1]


def files_of(files, seed):
    return mapped(Dataset.from_tensor_slices(files).shuffle(4, seed).repeat(4), lambda name: tf.read_file(name))


def joined(*changes):
    queue = tf.train.string_input_producer(FILES, 2, shuffle=False)
    feeds = [change(*decode(tf.TFRecordReader().read(queue)[1])) for change in changes]
    return tf.train.batch_join(feeds, 6, allow_smaller_final_batch=True)


def interleaved():
    files = names().repeat(2)
    return mapped(files.interleave(as_written(lambda name: tf.data.TFRecordDataset(name)), 2), decode).batch(6)


def batch(values, **options):
    return tf.train.batch(list(values), 6, allow_smaller_final_batch=True, **options)


def shuffle_batch(values, **options):
    return tf.train.shuffle_batch(list(values), 6, 50, 10, allow_smaller_final_batch=True, **options)


def lines():
    reader = tf.TextLineReader(skip_header_lines=1)
    return reader.read(tf.train.string_input_producer(["rows.csv"], 2))[1]


def fixed():
    return tf.FixedLengthRecordReader(3073).read(tf.train.string_input_producer(["cifar10.bin"], 1))[1]


OLD = {
    "ordered": lambda: batch(record_of()),
    "dropping": lambda: tf.train.batch(record_of(), 6),
    "endless": lambda: tf.train.batch(record_of(epochs=None), 6),
    "one file": lambda: batch(record_of(FILES[:1], shuffle=True)),
    "shuffled files": lambda: batch(record_of(shuffle=True)),
    "seeded": lambda: batch(record_of(shuffle=True, seed=3)),
    "shuffled records": lambda: shuffle_batch(record_of(shuffle=True)),
    "endless and shuffled": lambda: tf.train.shuffle_batch(record_of(epochs=None, shuffle=True), 6, 50, 10),
    "threads": lambda: batch(record_of(), num_threads=3),
    "join": lambda: joined(lambda *both: both, lambda *both: both),
    "slices": lambda: batch(tf.train.slice_input_producer(list(rows()), 3)),
    "range": lambda: tf.train.range_input_producer(5, 2, shuffle=False).dequeue(),
    "lines": lines,
    "fixed": fixed,
    "paired by seed": lambda: batch([file_of(PHOTOS, 5), file_of(MASKS, 5)]),
    "random": lambda: shuffle_batch(distort(*record_of()), num_threads=2),
    "random box": lambda: shuffle_batch(box_of(*record_of())),
    "random python": lambda: batch(noisy(*record_of())),
    "shared seed": lambda: batch(crop_both(*record_of())),
    "padded": lambda: batch(ragged(*record_of(shuffle=True)), dynamic_pad=True),
    "sparse": lambda: shuffle_batch(sparse(*record_of())),
}

RIGHT = {
    "ordered": lambda: plain().batch(6).prefetch(1),
    "dropping": lambda: plain().batch(6, drop_remainder=True),
    "endless": lambda: plain(None).batch(6, drop_remainder=True),
    "one file": lambda: records(names().take(1).repeat(2)).batch(6),
    "shuffled files": lambda: mixed().batch(6),
    "seeded": lambda: mixed(seed=3).batch(6),
    "shuffled records": lambda: mixed().shuffle(16).batch(6),
    "endless and shuffled": lambda: mixed(None).shuffle(16).batch(6, drop_remainder=True),
    "threads": lambda: mapped(plain(), lambda *both: both, 3).batch(6),
    "join": interleaved,
    "slices": lambda: Dataset.from_tensor_slices(rows()).shuffle(10).repeat(3).batch(6),
    "range": lambda: Dataset.from_tensor_slices(tf.range(5)).repeat(2),
    "lines": lambda: tf.data.TextLineDataset("rows.csv").skip(1).repeat(2),
    "fixed": lambda: tf.data.FixedLengthRecordDataset("cifar10.bin", 3073),
    "paired by seed": lambda: Dataset.zip((files_of(PHOTOS, 5), files_of(MASKS, 5))).batch(6),
    "random": lambda: mapped(plain(), distort, 2).shuffle(16).batch(6),
    "random box": lambda: mapped(plain(), box_of).shuffle(16).batch(6),
    "random python": altered(noisy),
    "shared seed": altered(crop_both),
    "padded": lambda: mapped(mixed(), ragged).padded_batch(6, ([None], [])),
    "sparse": lambda: mapped(plain(), sparse).shuffle(16).batch(6),
}


def apart():
    """Each column has a shuffle of its own."""
    return Dataset.zip(tuple(Dataset.from_tensor_slices(row).shuffle(10).repeat(3) for row in rows())).batch(6)


def swapped():
    return Dataset.from_tensor_slices(rows()[::-1]).shuffle(10).repeat(3).batch(6)


def slices():
    return Dataset.from_tensor_slices(rows())


# What is wrong: the old input, the port, and what the proof says.
WRONG = {
    "dropped last batch": ("ordered", RIGHT["dropping"], r"new input ends after 6 batches \(36 records\)"),
    "kept last batch": ("dropping", RIGHT["ordered"], "old input ends after 6 batches"),
    "dropped when shuffled": ("shuffled records", lambda: mixed().shuffle(16).batch(6, True), "new input ends after 6"),
    "an epoch less": ("ordered", lambda: plain(1).batch(6), "batch 4 has 2 records in the new input, and 6"),
    "an epoch more": ("dropping", lambda: plain(3).batch(6, True), "old input ends after 6 batches"),
    "an end, far off": ("endless", lambda: plain(1000).batch(6, True), "1,000 epochs, and the old one without end"),
    "cut, far off": ("endless", lambda: plain(None).batch(6, True).take(9999), "stops after a fixed number"),
    "batch before repeat": ("ordered", lambda: plain(1).batch(6).repeat(2), "batch 4 has 2 records"),
    "other batch size": ("ordered", lambda: plain().batch(5), "batch 1 has 5 records"),
    "files reversed": (
        "ordered",
        lambda: records(Dataset.from_tensor_slices(FILES[::-1]).repeat(2)).batch(6),
        "another order",
    ),
    "new shuffle": ("ordered", lambda: plain().shuffle(40).batch(6), "comes in another order"),
    "new shuffle of one file": ("one file", lambda: RIGHT["one file"]().shuffle(4, 1), "comes in another order"),
    "new shuffle of threads": ("threads", lambda: plain().shuffle(9).batch(6), "new input shuffles, and the old"),
    "lost file shuffle": ("shuffled files", RIGHT["ordered"], "shuffles all 2 items for each epoch"),
    "lost record shuffle": ("shuffled records", RIGHT["shuffled files"], "10 records together, and the new one none"),
    "weak shuffle": ("shuffled records", lambda: mixed().shuffle(4).batch(6), "and the new one 4"),
    "shuffle of batches": ("shuffled records", lambda: mixed().batch(6).shuffle(16), "and the new one none"),
    "part shuffled": ("slices", lambda: slices().shuffle(5).repeat(3).batch(6), "shuffles all 10 items"),
    "repeat before shuffle": ("slices", lambda: slices().repeat(3).shuffle(30).batch(6), "all 10 items for each epoch"),
    "epochs blended": ("slices", lambda: slices().shuffle(10).repeat(3).shuffle(9).batch(6), "across files or epochs"),
    "one order for ever": ("slices", lambda: slices().shuffle(10, 1, False).repeat(3).batch(6), "for each epoch"),
    "lost seed": ("seeded", RIGHT["shuffled files"], "has a seed, and the new one's has none"),
    "swapped values": ("slices", swapped, "value 1 differs in record 2"),
    "labels of the next record": ("ordered", altered(shifted), "value 2 comes in another order, from record 1"),
    "shuffled apart": ("slices", apart, "from 2 sources, and the old one from 1"),
    "other seeds": (
        "paired by seed",
        lambda: Dataset.zip((files_of(PHOTOS, 5), files_of(MASKS, 6))).batch(6),
        "so as to stay paired",
    ),
    "channels reversed": ("ordered", altered(lambda image, label: (image[..., ::-1], label)), "value 1 differs"),
    "one bit": ("ordered", altered(one_bit_off), "value 1 differs in record 20"),
    "one bit when shuffled": (
        "endless and shuffled",
        lambda: mapped(mixed(None), one_bit_off).shuffle(16).batch(6, True),
        "value 1 differs in record 20",
    ),
    "a value less": ("ordered", altered(lambda image, label: image), "gives 1 value a step, and the old one 2"),
    "other dtype": ("range", lambda: Dataset.range(5).repeat(2), "is int64 in the new input, and int32 in the old"),
    "unknown picture size": ("ordered", altered(of_unknown_size), r"static shape \(None, None, None, 3\)"),
    "unknown batch size": ("endless", lambda: plain(None).batch(6), r"static shape \(None, 8, 8, 3\)"),
    "header kept": ("lines", lambda: tf.data.TextLineDataset("rows.csv").repeat(2), "differs in record 1"),
    "header skipped once": ("lines", lambda: tf.data.TextLineDataset("rows.csv").repeat(2).skip(1), "in record 10"),
    "other record length": ("fixed", lambda: tf.data.FixedLengthRecordDataset("cifar10.bin", 439), "differs"),
    "other distortion": (
        "random",
        lambda: mapped(plain(), lambda image, label: distort(image, label, 0.2)).shuffle(16).batch(6),
        "differs in record 1, although both sides had the same random draws",
    ),
    "distorted once": (
        "random",
        lambda: mapped(plain(1), distort).cache().repeat(2).shuffle(16).batch(6),
        "differs in record 21",
    ),
    "other noise": ("random python", altered(lambda image, label: noisy(image, label, 2)), "same random draws"),
    "seed not shared": ("shared seed", altered(lambda *both: crop_both(*both, (7, 8))), "shared a seed"),
    "seed out of step": ("shared seed", lambda: mapped(plain(), crop_both, 2).batch(6), "fall out of step"),
    "other padding": (
        "padded",
        lambda: mapped(mixed(), ragged).padded_batch(6, ([None], []), (np.int64(-1), np.int64(0))),
        "value 1 differs",
    ),
    "other sparse values": (
        "sparse",
        lambda: mapped(plain(), lambda image, label: (sparse(image, label + 3)[0], label)).shuffle(16).batch(6),
        "value 1 differs",
    ),
    "a failing port": ("ordered", lambda: records(Dataset.from_tensor_slices(["rows.csv"])).batch(6), "DataLossError"),
}


@pytest.fixture(scope="module")
def old():
    """Each old input is read once."""
    readings = {}

    def read(name):
        if name not in readings:
            readings[name] = read_old(OLD[name])
        return readings[name]

    return read


@pytest.mark.parametrize("name", OLD)
def test_a_right_port_passes(old, name):
    evidence, terms = old(name)
    check((evidence, terms), RIGHT[name])
    assert len(set(evidence.in_step.digests[0])) > 1
    assert terms.is_ordered or (terms.epochs >= 2 and evidence.shuffled.ended)
    assert terms.draws == name.startswith(("random", "shared"))


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_port_fails(old, fault):
    name, port, reason = WRONG[fault]
    with pytest.raises(Unproved, match=reason):
        check(old(name), port)


def test_all_of_a_finite_input_is_read(old):
    reading = old("ordered")[0].in_step
    assert reading.sizes == [6, 6, 6, 6, 6, 6, 4] and reading.ended


def test_the_rounding_of_the_graph_optimiser_is_measured(old):
    """TensorFlow 2 divides by 255 in a dataset, and multiplies by the reciprocal elsewhere."""
    new = check(old("ordered"), RIGHT["ordered"])
    assert verdict.rounding(old("ordered")[0], new) == (0 if IS_TF1 else 2**-24)


def test_the_shuffled_epochs_are_read_and_not_only_their_settings(old):
    evidence, terms = old("slices")
    new = check((evidence, terms), RIGHT["slices"])
    first, second = map(list, new.shuffled.digests)
    by_record = sorted(zip(first, second))
    spoilt = {
        "values are paired otherwise": [first, second[1:] + second[:1]],
        "some records more often": list(zip(*by_record[:1], *by_record[:-1])),
        "epoch 1 of the new input repeats some records": list(zip(*by_record)),
    }
    for reason, digests in spoilt.items():
        with pytest.raises(Unproved, match=reason):
            verdict.check(evidence, new._replace(shuffled=new.shuffled._replace(digests=digests)), terms)


def test_a_producer_that_shuffles_one_file_is_in_order(old):
    assert old("one file")[1].is_ordered


@pytest.mark.parametrize(
    ("port", "reason"),
    [(lambda: plain(3).batch(6), "for 3 epochs, and the old one for 2"), (RIGHT["dropping"], "drops a short last")],
)
def test_an_end_beyond_the_compared_batches_must_agree_too(port, reason):
    first_two = read_old(OLD["ordered"], batches=2)
    assert first_two[0].in_step.sizes == [6, 6]
    check(first_two, RIGHT["ordered"])
    with pytest.raises(Unproved, match=reason):
        check(first_two, port)


def test_feeds_that_differ_cannot_be_compared():
    with pytest.raises(Unproved, match="threads treat a record in different ways"):
        read_old(lambda: joined(lambda *both: both, shifted))


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda: batch(record_of(["empty.tfrecords"])), "gives no batch"),
        (lambda: batch(record_of(["empty.tfrecords"], epochs=None)), "gives no record"),
        (lambda: tf.train.batch(record_of(), 41), "gives no batch"),
        (lambda: batch(record_of(["flipped.tfrecords"])), "old input failed after .* DataLossError"),
    ],
)
def test_an_input_without_sound_records_proves_nothing(build, reason):
    with pytest.raises(Unreadable, match=reason):
        read_old(build)


def test_a_reading_that_stands_still_is_left():
    release = threading.Event()

    def stuck():
        return batch([tf.reshape(tf.py_func(lambda label: release.wait(60), [record_of()[1]], tf.bool), [])])

    try:
        with pytest.raises(Unreadable, match="gave 0 batches, and then none for 1 s"):
            read_old(stuck, timeout=1)
    finally:
        release.set()
        for thread in threading.enumerate():
            if thread.name == "tf1pipe migrate":
                thread.join(30)
