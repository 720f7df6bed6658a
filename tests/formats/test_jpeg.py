"""The quick JPEG decoder against Pillow, and the two ways to resize."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.data import CORPUS, encoded, needs_corpus, opened, picture, read_features
from tf1pipe.errors import DataError
from tf1pipe.formats.pictures.decoding import decode_picture, load_picture, open_picture, try_picture, try_plain_jpeg
from tf1pipe.formats.pictures.resizing import decode_resized, resize_array
from tf1pipe.graph.compat import tensorflow

CODINGS = st.fixed_dictionaries(
    {"quality": st.integers(5, 100), "subsampling": st.integers(0, 2), "optimize": st.booleans()}
)
# Most of what can go wrong lies in the first 700 bytes.
PLACES = st.one_of(st.integers(0, 700), st.integers(0, 10**5))


def jpeg(height, width, mode="RGB", **coding):
    if mode == "L":
        coding["subsampling"] = 0  # it has no chroma
    return encoded(picture(height + width, (height, width, 3)), "JPEG", mode, **coding)


@given(st.integers(1, 200), st.integers(1, 200), st.sampled_from(["L", "RGB"]), CODINGS)
def test_a_plain_jpeg_has_pillows_pixels_at_every_scale(height, width, mode, coding):
    found = open_picture(jpeg(height, width, mode, **coding))
    for scale in [1, *(scale for scale in (2, 4, 8) if min(height, width) >= 16 * scale)]:
        expected = np.atleast_3d(np.array(load_picture(found, scale=scale)))
        assert np.array_equal(try_plain_jpeg(found, scale), expected)


@given(st.sampled_from(["L", "RGB"]), CODINGS, st.lists(st.tuples(PLACES, st.integers(1, 255)), max_size=3), PLACES)
def test_a_damaged_jpeg_is_left_to_pillow_or_has_its_pixels(mode, coding, flips, cut):
    data = bytearray(jpeg(40, 56, mode, **coding)[: cut + 1])
    for at, bits in flips:
        data[at % len(data)] ^= bits
    found = try_picture(bytes(data))
    is_small = found is not None and found.shape[0] * found.shape[1] < 10**6
    array = try_plain_jpeg(found) if is_small else None
    if array is not None:
        assert np.array_equal(array, np.atleast_3d(np.array(load_picture(found))))


@pytest.mark.parametrize("resample", ["default", "fast"])
def test_a_cut_jpeg_is_an_error(resample):
    found = open_picture(jpeg(300, 300)[:-900])
    for decode in (decode_picture, lambda found: decode_resized(found, (30, 30), resample)):
        with pytest.raises(DataError, match="cannot be decoded"):
            decode(found)


@pytest.mark.parametrize("mode, progressive", [("RGB", False), ("L", False), ("RGB", True), ("CMYK", False)])
@pytest.mark.parametrize("side, scale, method", [(224, 1, 2), (187, 2, 3), (90, 4, 3), (20, 8, 3)])
def test_the_default_resize_is_pillows(mode, progressive, side, scale, method):
    data = jpeg(301, 403, mode, progressive=progressive)
    image = Image.open(io.BytesIO(data))
    image.draft(None, (403 // scale, 301 // scale))
    image = image.convert("L" if mode == "L" else "RGB")
    expected = image.resize((side + 9, side), method, (0, 0, 403 / scale, 301 / scale))
    assert np.array_equal(decode_resized(open_picture(data), (side, side + 9)), np.atleast_3d(np.array(expected)))


@given(*[st.integers(1, 60)] * 4, st.sampled_from([(), (1,), (2,), (3,), (4,)]))
def test_the_fast_resize_is_bicubic_in_each_channel(height, width, rows, columns, channels):
    # Away from 0 and 255, where the order of the two passes decides what is clipped.
    array = np.random.RandomState(height).randint(70, 186, (height, width, *channels), np.uint8)
    planes = [Image.fromarray(plane).resize((columns, rows), 3) for plane in np.atleast_3d(array).transpose(2, 0, 1)]
    resized = resize_array(array, (rows, columns), "fast")
    assert resized.shape == (rows, columns, *channels) and resized.flags.writeable
    assert np.abs(np.atleast_3d(resized) - np.dstack(planes).astype(int)).max() <= 2


@pytest.mark.parametrize("shape, dtype", [((9, 8, 3), "float32"), ((9, 8), "uint16"), ((9, 8, 5), "uint8")])
def test_other_pixels_are_resized_as_by_default(shape, dtype):
    array = picture(0, shape).astype(dtype)
    assert np.array_equal(resize_array(array, (5, 4), "fast"), resize_array(array, (5, 4)))


def assert_fast_beats_tensorflow(photos, size):
    """By the squared distance from a Lanczos resize of the whole picture. TensorFlow's side is the benchmark's."""
    tf = tensorflow()
    with tf.Graph().as_default(), tf.Session() as session:
        stored = tf.placeholder(tf.string)
        whole = tf.image.decode_jpeg(stored)
        bilinear = tf.round(tf.image.resize_bilinear(whole[None], size, half_pixel_centers=True)[0])
        gains = []  # in decibels
        for data in photos:
            found = open_picture(data)
            reference = np.atleast_3d(np.array(load_picture(found).resize(size[::-1], 1), float))
            ours, theirs = decode_resized(found, size, "fast"), session.run(bilinear, {stored: data})
            gains.append(10 * np.log10(np.square(theirs - reference).mean() / np.square(ours - reference).mean()))
    assert np.mean(gains) > 0 and min(gains) > -0.5


@pytest.mark.parametrize("size", [(224, 224), (140, 190), (118, 160), (70, 90), (59, 80), (32, 32), (400, 500)])
def test_the_fast_resize_is_closer_to_lanczos_than_tensorflows_bilinear(size):
    photos = [jpeg(301, 403), jpeg(403, 301, "L"), jpeg(297, 409, progressive=True), jpeg(300, 400, "CMYK")]
    assert_fast_beats_tensorflow([*photos, encoded(opened(photos[0]))], size)


@needs_corpus
@pytest.mark.parametrize("size", [(224, 224), (96, 96)])
def test_so_it_is_on_real_photos(size):
    path = max((CORPUS / "inception-food").iterdir(), key=lambda path: path.stat().st_size)
    assert_fast_beats_tensorflow([record["image/encoded"][0] for record in read_features(path)[:12]], size)
