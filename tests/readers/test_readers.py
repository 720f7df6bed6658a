import gzip
import os
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import tf1pipe
from tests import processes
from tests.data import cifar, encoded, example, flipped, frame_offsets, idx_bytes, opened, picture, raw, tutorial, write
from tf1pipe.graph.compat import tensorflow

GRAPH_READERS = [tf1pipe.QueuePipeline, tf1pipe.IteratorPipeline]
every_reader = pytest.mark.parametrize("reader", [tf1pipe.DirectReader, *GRAPH_READERS])
graph_readers = pytest.mark.parametrize("reader", GRAPH_READERS)
pytestmark = pytest.mark.usefixtures("here")


def paired_labels(records):
    """The labels, after checking that each came with its own picture."""
    labels = []
    for record in records:
        pairs = zip(record.image, record.label) if np.ndim(record.label) else [(record.image, record.label)]
        for image, label in pairs:
            assert np.array_equal(image, picture(label))
            labels.append(int(label))
    return labels


@pytest.fixture
def runs(monkeypatch):
    """The fetches of each real Session.run in this thread that returns tensors, and what was fed."""
    tf, seen = tensorflow(), []
    real = tf.Session.run

    def counting(session, fetches, feed_dict=None, **options):
        if isinstance(fetches, list) and isinstance(fetches[0], tf.Tensor):
            seen.append((session, fetches, feed_dict or {}))
        return real(session, fetches, feed_dict, **options)

    monkeypatch.setattr(tf.Session, "run", counting)
    return seen


@graph_readers
@pytest.mark.parametrize("batch_size, expected", [(None, 45), (8, 6)])
@pytest.mark.parametrize("compression", ["", "gzip"])
def test_one_run_for_each_record_or_batch(reader, runs, batch_size, expected, compression):
    files = [tutorial("a", range(20), compression), tutorial("b", range(20, 45), compression)]
    with reader(files, batch_size=batch_size) as records:
        assert paired_labels(records) == list(range(45))
    assert len(runs) == expected
    assert all(len(fetches) >= 2 for _, fetches, _ in runs)
    assert not any(tensor.dtype == tensorflow().string for _, _, fed in runs for tensor in fed)


@pytest.mark.parametrize(
    "reader, operations",
    [
        (tf1pipe.QueuePipeline, ["TFRecordReaderV2", "FIFOQueueV2", "ReaderReadV2", "DecodeRaw"]),
        (tf1pipe.IteratorPipeline, ["TFRecordDataset", "MakeIterator", "IteratorGetNext", "DecodeRaw"]),
    ],
)
def test_the_pipelines_are_the_classic_ones(reader, operations, runs):
    with reader(tutorial("a", 3)) as records:
        next(records)
        graph = str(runs[0][0].graph.as_graph_def())
    assert all(f'op: "{name}' in graph for name in operations) and "PyFunc" not in graph


@every_reader
@pytest.mark.parametrize("batch_size", [None, 4])
def test_mixed_compressions_joined_gzip_and_an_empty_shard(reader, batch_size):
    for name, numbers in (("first", range(9, 12)), ("second", range(12, 15))):
        tutorial(name, numbers, "gzip")
    Path("joined").write_bytes(Path("first").read_bytes() + Path("second").read_bytes())
    Path("empty").touch()
    files = [tutorial("a", range(3)), tutorial("b", range(3, 6), "zlib"), "empty", tutorial("c", range(6, 9), "gzip")]
    files += ["joined", tutorial("d", range(15, 18))]
    with pytest.warns(tf1pipe.DataWarning, match="empty is empty"), reader(files, batch_size=batch_size) as records:
        assert paired_labels(records) == list(range(18))


@every_reader
@pytest.mark.parametrize("batch_size", [None, 4])
def test_epochs(reader, batch_size):
    with reader([tutorial("a", 3), tutorial("b", [3, 4])], epochs=3, batch_size=batch_size) as records:
        assert paired_labels(records) == list(range(5)) * 3
    with reader("a", epochs=None) as records:
        assert [next(records).label for _ in range(10)] == [0, 1, 2, 0, 1, 2, 0, 1, 2, 0]


@pytest.mark.parametrize("batch_size", [None, 7])
def test_a_shuffle_is_seeded_whole_and_the_same_in_every_reader(batch_size):
    files = [tutorial(f"part{at}", range(10 * at, 10 * at + 10)) for at in range(3)]

    def order(reader, seed):
        with reader(files, shuffle=True, seed=seed, epochs=2, batch_size=batch_size) as records:
            return paired_labels(records)

    first = order(tf1pipe.DirectReader, 1)
    assert sorted(first[:30]) == sorted(first[30:]) == list(range(30)) != first[:30] != first[30:]
    assert all(order(reader, 1) == first for reader in GRAPH_READERS)
    assert order(tf1pipe.DirectReader, 2) != first


def test_switch_keeps_the_graph_and_session(runs):
    with tf1pipe.IteratorPipeline(tutorial("train", 5)) as records:
        assert next(records).label == 0
        assert paired_labels(records.switch(tutorial("valid", [7, 8], "gzip"))) == [7, 8]
        assert paired_labels(records.switch("train")) == list(range(5))
    assert len({session for session, _, _ in runs}) == 1


@graph_readers
def test_no_thread_survives_and_eager_mode_is_left_alone(reader):
    path, eager, before = tutorial("a", 50), tensorflow().executing_eagerly(), set(threading.enumerate())
    with reader(path, epochs=None) as records:
        for _ in records:
            assert tensorflow().executing_eagerly() == eager
            break
    with pytest.raises(KeyError), reader(path, epochs=None) as records:
        next(records)
        raise KeyError
    assert set(threading.enumerate()) <= before and tensorflow().executing_eagerly() == eager


def test_two_readers_interleave():
    with tf1pipe.QueuePipeline(tutorial("a", 4)) as one, tf1pipe.IteratorPipeline(tutorial("b", range(4, 8))) as two:
        assert paired_labels(record for pair in zip(one, two) for record in pair) == [0, 4, 1, 5, 2, 6, 3, 7]


@every_reader
@pytest.mark.parametrize("batch_size", [None, 4])
@pytest.mark.parametrize(
    "bad", [encoded(picture(0), "JPEG"), {"label": 1}, {**raw(picture(1), 1), "depth": 4}], ids=["jpeg", "key", "size"]
)
def test_a_bad_record_stops_or_is_skipped_in_its_turn(reader, batch_size, bad):
    records = [raw(picture(number), number) for number in range(11)]
    path, seen = write("a", [*records[:6], bad, *records[6:]]), []
    with pytest.raises(tf1pipe.DataError, match=r"a, record 7 \(byte \d+\).*skip_bad"), reader(
        path, batch_size=batch_size
    ) as found:
        for record in found:
            seen += paired_labels([record])
    assert seen == list(range(6))
    with pytest.warns(tf1pipe.DataWarning, match="record 7"), reader(
        path, batch_size=batch_size, skip_bad=True
    ) as found:
        assert paired_labels(found) == list(range(11))
    assert found.skipped == 1


@every_reader
@pytest.mark.parametrize("batch_size", [None, 4])
def test_a_picture_cut_after_its_header_is_an_error(reader, batch_size):
    stored = [encoded(picture(number, (64, 64, 3)), "JPEG") for number in range(6)]
    stored[3] = stored[3][:-300]
    path = write("a", [{"image": data, "label": at} for at, data in enumerate(stored)])
    with pytest.raises(tf1pipe.DataError, match="record 4 .*cannot be decoded"), reader(
        path, batch_size=batch_size
    ) as found:
        list(found)


@every_reader
@pytest.mark.parametrize("batch_size", [None, 3])
def test_damage_is_never_taken_for_the_end(reader, batch_size):
    data = Path(tutorial("good", 6)).read_bytes()
    start, end = frame_offsets(data)[4:6]
    damaged = [data[:at] for at in (start + 1, start + 11, start + 12, start + 90, end - 1)]
    damaged += [flipped(data, at) for at in (start, start + 9, start + 200, end - 1)]
    for one in damaged:
        Path("bad").write_bytes(one)
        seen = []
        with pytest.raises(tf1pipe.DataError, match=rf"bad, record 5 \(byte {start}\)"), reader(
            ["bad", "good"], batch_size=batch_size
        ) as found:
            for record in found:
                seen += paired_labels([record])
        assert seen == [0, 1, 2, 3]


@every_reader
def test_a_truncated_gzip_gives_its_first_records_and_an_error(reader):
    data = gzip.compress(Path(tutorial("good", 40)).read_bytes())
    for size in (len(data) // 2, len(data) - 9, len(data) - 1):
        Path("bad").write_bytes(data[:size])
        seen = []
        with pytest.raises(tf1pipe.DataError, match="bad.*truncated"), reader(["bad", "good"]) as found:
            for record in found:
                seen += paired_labels([record])
        assert seen == list(range(len(seen))) and len(seen) > 10


@every_reader
def test_odd_file_names(reader):
    names = ["a[1].tfrecord", "b c:d\\e*.tfrecord", "é.tfrecord", os.fsdecode(b"\xff.tfrecord")]
    with reader([Path(tutorial(name, [at])) for at, name in enumerate(names)]) as records:
        assert paired_labels(records) == [0, 1, 2, 3]


@every_reader
def test_cifar_and_idx(reader):
    images, labels = cifar("test.bin", 20, label_bytes=2)
    Path("t-images-idx3-ubyte").write_bytes(idx_bytes(images[..., 0]))
    Path("t-labels-idx1-ubyte.gz").write_bytes(gzip.compress(idx_bytes(labels[:, 1].astype(np.uint8))))
    for path, expected in (("test.bin", images), ("t-images-idx3-ubyte", images[..., 0])):
        with reader(path, batch_size=20) as records:
            (batch,) = records
        assert np.array_equal(batch.image, expected) and np.array_equal(batch.label, labels[:, 1])


@pytest.mark.parametrize("batch_size, resample", [(None, "default"), (2, "default"), (None, "fast"), (2, "fast")])
def test_resize_is_the_same_everywhere(batch_size, resample):
    stored = [encoded(picture(n, (30 + n, 50, 3)), "PNG" if n % 2 else "JPEG") for n in range(4)]
    path = write("a", [{"image": data, "label": n} for n, data in enumerate(stored)])
    expected, _ = tf1pipe.load(path, resize=(10, 20), resample=resample)
    assert np.array_equal(expected, tf1pipe.load(path, resize=(10, 20))[0]) == (resample == "default")
    assert expected.shape == (4, 10, 20, 3) and expected.dtype == np.uint8
    assert all(abs(expected[n].mean() - picture(n, (30 + n, 50, 3)).mean()) < 2 for n in range(4))
    for reader in [tf1pipe.DirectReader, *GRAPH_READERS]:
        with reader(path, resize=(10, 20), resample=resample, batch_size=batch_size) as records:
            assert np.array_equal(np.reshape([record.image for record in records], expected.shape), expected)


@every_reader
def test_other_features_feature_lists_boxes_and_masks(reader):
    mask = (picture(1, (12, 16)) > 120).astype(np.uint8)
    sides = {f"image/object/bbox/{side}": [at / 8] for at, side in enumerate(("ymin", "xmin", "ymax", "xmax"))}
    objects = {"image/object/class/label": [4], "image/object/class/text": "cat", "image/object/mask": encoded(mask)}
    features = {"image/encoded": encoded(picture(0)), "id": b"x\0", "weight": 0.5, **sides, **objects}
    with reader(write("a", [example(features, {"steps": [[1, 2], [3, 4]]})])) as records:
        (record,) = records
    assert (record.features["id"], record["weight"], record.label_names) == (b"x\0", 0.5, ["cat"])
    assert record.feature_lists["steps"].tolist() == [[1, 2], [3, 4]]
    assert record.boxes.tolist() == [[0, 0.125, 0.25, 0.375]] and np.array_equal(record.masks, [mask])


@every_reader
def test_records_without_pictures(reader):
    with reader(write("a", [{"x": [1.0, n], "label": n} for n in range(5)]), batch_size=3) as records:
        batches = list(records)
    assert [batch.label.tolist() for batch in batches] == [[0, 1, 2], [3, 4]] and batches[0].image is None
    assert batches[1].features["x"].tolist() == [[1, 3], [1, 4]]


@pytest.mark.parametrize(
    "options", [{"epochs": 0}, {"batch_size": -1}, {"resize": 5}, {"shape": "2,,3"}, {"dtype": "object"}, {"colour": 1}]
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(tf1pipe.UsageError, match=next(iter(options))):
        tf1pipe.DirectReader(tutorial("a", 1), **options)


def test_resample_needs_a_known_name_and_a_size():
    with pytest.raises(tf1pipe.UsageError, match="'default' or 'fast', not 'bicubic'"):
        tf1pipe.load(tutorial("a", 1), resize=(4, 4), resample="bicubic")
    with pytest.raises(tf1pipe.UsageError, match="no size is given"):
        tf1pipe.load("a", resample="fast")


def test_a_reader_outside_its_block_shows_the_right_line():
    with pytest.raises(tf1pipe.UsageError, match="with tf1pipe.QueuePipeline"):
        list(tf1pipe.QueuePipeline(tutorial("a", 1)))


def test_the_direct_side_never_imports_tensorflow():
    code = """
import sys, tf1pipe
from tf1pipe.cli import main
with tf1pipe.DirectReader("a") as records, tf1pipe.Writer("b") as writer:
    for record in records:
        writer.write({"image": record.image, "label": record.label})
tf1pipe.load("b"), tf1pipe.show("b"), tf1pipe.infer_schema("b")
for line in "dump -o d,inspect,count,cat,show -o a.html,codegen,convert -o c,verify".split(","):
    assert main([*line.split(), "a"]) == 0
print("tensorflow" in sys.modules)
"""
    tutorial("a", 3)
    assert processes.run(sys.executable, "-c", code).stdout.endswith("\nFalse\n")


@pytest.mark.parametrize("shape", [(375, 500, 3), (1001, 1403, 3), (9, 9000), (300, 300)])
@pytest.mark.parametrize("size", [(224, 224), (5, 90)])
def test_a_large_jpeg_resized_as_it_is_decoded_is_close_to_the_whole_one(shape, size):
    data = encoded(picture(0, shape), "JPEG")
    reduced, _ = tf1pipe.load(write("a", [{"image": data}]), resize=size)
    whole, _ = tf1pipe.load(write("b", [{"image": encoded(opened(data))}]), resize=size)
    assert reduced.shape == whole.shape and np.abs(reduced.astype(int) - whole).mean() < 2
    for reader in GRAPH_READERS:
        with reader("a", resize=size) as records:
            assert np.array_equal(next(records).image, reduced[0])


def test_each_file_keeps_its_own_shape_in_the_graph(here):
    shapes = [(12, 16, 3), (16, 12, 3), (12, 16, 3)]
    files = [tutorial(f"part{at}", range(20 * at, 20 * at + 20), shape=shape) for at, shape in enumerate(shapes)]
    with tf1pipe.QueuePipeline(files) as records:
        for number, record in enumerate(records):
            np.testing.assert_array_equal(record.image, picture(number, shapes[number // 20]))
        assert (number, records.fallbacks) == (59, 0)
