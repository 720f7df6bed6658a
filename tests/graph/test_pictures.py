"""``resize`` and ``channels``, and which pictures TensorFlow's own operations decode."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import tf1pipe
from tests.data import CORPUS, cifar, deep_png, encoded, needs_corpus, picture, raw, tutorial, write
from tests.graph.running import both, records_of, uses_python
from tf1pipe.graph import iterator_inputs, queue_inputs

SIZE = (20, 28)


def by_pillow(data, channels, size=None):
    image = Image.open(io.BytesIO(data)).convert("RGBA").convert("RGB" if channels == 3 else "L")
    return np.atleast_3d(np.array(image.resize(size[::-1], Image.BILINEAR) if size else image))


def distance(one, other):
    assert one.shape == other.shape and one.dtype == other.dtype
    return np.abs(one.astype(float) - other)


def test_a_builder_takes_the_readers_resample(tf):
    path = pictures_file(ordinary_pictures()[:1])
    fast = records_of(tf, queue_inputs, path, resize=SIZE, resample="fast")
    with tf.Graph().as_default():
        usual = records_of(tf, queue_inputs, path, resize=SIZE)
    assert np.array_equal(fast[0]["image"], usual[0]["image"])
    with pytest.raises(tf1pipe.UsageError, match="'default' or 'fast'"):
        tf1pipe.graph.dataset(path, resize=SIZE, resample="cubic")


def pictures_file(pictures):
    return write("a", [{"image/encoded": data, "label": n} for n, data in enumerate(pictures)])


def ordinary_pictures():
    return [
        encoded(picture(0, (12, 16, 3)), "JPEG"),
        encoded(picture(1, (17, 9)), "JPEG"),
        encoded(picture(2, (10, 10, 3)), "JPEG", "CMYK"),
        encoded(picture(3, (8, 21, 4))),
        encoded(picture(4, (9, 13, 2))),
        encoded(picture(5, (14, 11, 3)), mode="P", transparency=0),
        encoded(picture(6, (12, 12)), transparency=100),
        encoded(picture(7, (12, 12, 3)), transparency=(1, 2, 3)),
        encoded(picture(8, (12, 12)), mode="1"),
    ]


@both
@pytest.mark.parametrize("channels", [1, 3])
def test_jpeg_and_png_of_any_size_and_colour_are_batched_without_python(tf, build, channels):
    pictures = ordinary_pictures()
    found = records_of(tf, build, pictures_file(pictures), resize=SIZE, channels=channels, batch_size=4)
    assert [record["label"] for record in found] == list(range(len(pictures))) and not uses_python(tf)
    for record, data in zip(found, pictures):
        assert distance(record["image"], by_pillow(data, channels, SIZE)).max() <= 2


def test_grey_pictures_alone_keep_their_values(tf):
    pictures = [encoded(picture(0, (9, 9)), "JPEG"), encoded(picture(1, (9, 9)), transparency=100)]
    for record, data in zip(records_of(tf, iterator_inputs, pictures_file(pictures), channels=1), pictures):
        assert np.array_equal(record["image"], by_pillow(data, 1))


@both
def test_python_is_announced_once_and_gives_the_same(tf, build):
    pictures = [*ordinary_pictures()[:2], encoded(picture(2), "BMP")]
    with pytest.warns(tf1pipe.DataWarning, match="record 3 .*'image'.*py_func") as said:
        found = records_of(tf, build, pictures_file(pictures), resize=SIZE, channels=3, batch_size=2, num_threads=2)
    assert sum(warning.category is tf1pipe.DataWarning for warning in said) == 1 and len(found) == 3
    for record in found:
        assert distance(record["image"], by_pillow(pictures[record["label"]], 3, SIZE)).max() <= 1


@pytest.mark.parametrize("check", ["all", "sample"])
def test_raw_grey_with_no_third_axis_among_colour(tf, check):
    images = [picture(0, (12, 16)), picture(1), picture(2, (12, 16))]
    path = write("a", [{"image": one.tobytes(), "shape": one.shape, "label": n} for n, one in enumerate(images)])
    found = records_of(tf, queue_inputs, path, channels=3, batch_size=2, check=check, schema=shape_in_a_key())
    assert len(found) == 3 and not uses_python(tf)
    for record, image in zip(found, images):
        assert np.array_equal(record["image"], np.broadcast_to(np.atleast_3d(image), (12, 16, 3)))


def shape_in_a_key():
    return tf1pipe.Schema(tf1pipe.Field("image", shape="shape"), tf1pipe.Field("label", "int64_list"))


@pytest.mark.parametrize(
    "image", [picture(0, (12, 16)).astype("i2") - 200, picture(1).astype("f4") / 255, picture(2).astype("u2") * 250]
)
def test_resize_keeps_the_dtype_and_the_rank(tf, image):
    path = write("a", [raw(image, 0)])
    (record,) = records_of(tf, iterator_inputs, path, resize=SIZE, dtype=image.dtype)
    expected = tf1pipe.load(path, resize=SIZE, dtype=image.dtype)[0][0]
    assert distance(record["image"], expected).max() <= (1e-5 if image.dtype.kind == "f" else 1)


def test_planes_of_a_constant_shape_and_a_stack_of_frames(tf):
    planes = write("a", [{**raw(picture(0), 0), "image_raw": picture(0).transpose(2, 0, 1).tobytes()}])
    assert np.array_equal(records_of(tf, iterator_inputs, planes, channels=3)[0]["image"], picture(0))
    frames = [encoded(picture(n)) for n in range(3)]
    with pytest.warns(tf1pipe.DataWarning):
        (record,) = records_of(tf, iterator_inputs, write("b", [{"frames": frames}]), resize=SIZE, channels=1)
    assert distance(record["image"], np.array([by_pillow(frame, 1, SIZE) for frame in frames])).max() <= 1


@both
@pytest.mark.parametrize("options", [{}, {"batch_size": 4}, {"batch_size": 4, "num_threads": 2, "check": "sample"}])
def test_cifar_goes_through_the_fixed_length_reader(tf, build, options):
    images, labels = (np.concatenate(part) for part in zip(cifar("1.bin", 5), cifar("2.bin", 4, first=5)))
    found = records_of(tf, build, ["1.bin", "2.bin"], **options)
    pairs = [(record["image"].tobytes(), record["label"]) for record in found]
    assert sorted(pairs) == sorted((image.tobytes(), label) for image, (label,) in zip(images, labels))
    assert "FixedLengthRecord" in str(tf.get_default_graph().as_graph_def()) and not uses_python(tf)


def test_cifar_100_has_two_labels_and_a_cut_file_is_refused(tf):
    _, labels = cifar("train.bin", 5, label_bytes=2)
    found = records_of(tf, iterator_inputs, "train.bin", fields=["coarse_label"], resize=SIZE, batch_size=3)
    assert [[record["coarse_label"], record["label"]] for record in found] == labels.tolist()
    Path("cut.bin").write_bytes(Path("train.bin").read_bytes()[:-7])
    with pytest.raises(tf1pipe.DataError, match="record 5 .*left over"):
        queue_inputs(["train.bin", "cut.bin"], check="sample")
    with pytest.raises(tf1pipe.DataError, match="mix kinds"):
        queue_inputs(["train.bin", tutorial("a", 2)], label_key="label")


@needs_corpus
@both
def test_public_photos_with_unusual_chroma_need_no_python(tf, build):
    path = CORPUS / "inception-food" / "train-01-of-04.tfrecord"
    found, (images, labels) = records_of(tf, build, path), tf1pipe.load(path)
    assert [record["label"] for record in found] == labels.tolist() and not uses_python(tf)
    distances = [distance(record["image"], image) for record, image in zip(found, images)]
    assert sum(one.any() for one in distances) <= 1 and max(one.mean() for one in distances) < 1


@pytest.mark.parametrize(
    "pictures, options, message",
    [
        ([encoded(picture(0)), encoded(picture(1, (9, 9, 3)))], {}, r"record 2 .*\(9, 9, 3\).*Pass resize="),
        ([encoded(picture(0)), encoded(picture(1, (9, 9)))], {}, r"resize=\(height, width\) and channels=3"),
        ([encoded(picture(0)), encoded(picture(1, (9, 9)))], {"resize": SIZE}, "record 2 .*Pass channels=3"),
        ([encoded(picture(0)), deep_png(picture(1).astype("u2"))], {}, "record 2 .*uint16, after uint8"),
    ],
    ids=["sizes", "both", "channels", "dtype"],
)
def test_what_cannot_be_batched_names_the_option(tf, pictures, options, message):
    with pytest.raises(tf1pipe.DataError, match=message):
        queue_inputs(pictures_file(pictures), batch_size=2, **options)


def test_what_is_no_picture_is_refused(tf):
    with pytest.raises(tf1pipe.DataError, match="6 channels"):
        queue_inputs(tutorial("a", 2, shape=(9, 9, 6)), channels=3)
    with pytest.raises(tf1pipe.DataError, match="no picture"):
        queue_inputs("a", shape=[-1], resize=SIZE)
