"""The fast paths for encoded pictures against the general one, which a chunk of one record always takes."""

import struct
import warnings
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tf1pipe
from tests.data import encoded, example, folder_bytes, opened, picture, write
from tests.formats.test_fast_paths import COUNT, FLIPS, INTEGERS, chunk_of, damaged, in_any_key_order
from tf1pipe.errors import DataError
from tf1pipe.formats.pictures.resizing import resize_array
from tf1pipe.readers import flow
from tf1pipe.readers.engines import Engine
from tf1pipe.schema.decode import spans
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.model import Field, Schema

CHANNELS = {0: 1, 4: 2, 2: 3, 6: 4}  # by colour type


def block(name, contents):
    return struct.pack(">I", len(contents)) + name + contents + struct.pack(">I", zlib.crc32(name + contents))


def png(height, width, colour_type, stream, before=b"", after=b"", parts=1):
    header = block(b"IHDR", struct.pack(">IIBB3x", width, height, 8, colour_type))
    step = -(-len(stream) // parts)
    pixels = b"".join(block(b"IDAT", stream[at : at + step]) for at in range(0, len(stream), step))
    return b"\x89PNG\r\n\x1a\n" + header + before + pixels + after + block(b"IEND", b"")


def rows(seed, height, width, colour_type):
    """Any bytes under any filter are a picture. The first row's filter too may refer to the row above."""
    random = np.random.RandomState(seed)
    filtered = random.randint(0, 256, (height, 1 + width * CHANNELS[colour_type]), np.uint8)
    filtered[:, 0] = random.randint(0, 5, height)
    return filtered.tobytes()


def outcomes(decoder, payloads):
    """Each record as the readers get it, or its error."""
    found = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for item in flow.decode_each(Engine(decoder), spans.check_chunk(decoder, chunk_of(payloads))):
            if isinstance(item, DataError):
                found.append(item.cause)
            else:
                image = item.image if decoder.keeps_encoded else (item.image.shape, item.image.tobytes())
                found.append((image, np.ravel(item.label).tolist(), item._small_features))
    return found


def assert_as_alone(decoder, payloads):
    assert outcomes(decoder, payloads) == [outcomes(decoder, [payload])[0] for payload in payloads]


def decoder_of(bgr=False, **options):
    return Decoder(Schema(Field("x", "png", bgr=bgr), Field("y", "int64_list")), **options)


@given(
    st.tuples(st.integers(1, 12), st.integers(1, 12), st.sampled_from(list(CHANNELS))),
    st.booleans(),
    st.sampled_from([None, (5, 4)]),
    st.randoms(),
    FLIPS,
)
def test_a_strip_agrees_with_single_pictures(header, bgr, resize, random, flips):
    extras = [{}, {"parts": 3}, {"before": block(b"tEXt", b"a\0b")}, {"after": block(b"tIME", bytes(7))}]
    pngs = [png(*header, zlib.compress(rows(at, *header), at % 10), **random.choice(extras)) for at in range(COUNT)]
    sound = [in_any_key_order({"x": data, "y": at}, random) for at, data in enumerate(pngs)]
    decoder = decoder_of(bgr, resize=resize)
    (span,) = spans.check_chunk(decoder_of(), chunk_of(sound))
    np.testing.assert_array_equal(span.try_images(decoder_of()), [np.atleast_3d(opened(data)) for data in pngs])
    assert_as_alone(decoder, sound)
    assert_as_alone(decoder, damaged(sound, flips))


ROWS = rows(99, 4, 5, 2)
ODD = {
    "a row is missing": png(4, 5, 2, zlib.compress(ROWS[:-16])),
    "a row too many": png(4, 5, 2, zlib.compress(ROWS + ROWS[:16])),
    "a bomb": png(4, 5, 2, zlib.compress(ROWS + bytes(1 << 20))),
    "an unknown filter": png(4, 5, 2, zlib.compress(ROWS[:48] + b"\x05" + ROWS[49:])),
    "a wrong sum": png(4, 5, 2, zlib.compress(ROWS)[:-4] + bytes(4)),
    "no sum": png(4, 5, 2, zlib.compress(ROWS)[:-4]),
    "no sum, and a wrong CRC": png(4, 5, 2, zlib.compress(ROWS)[:-4])[:-16] + bytes(4) + block(b"IEND", b""),
    "bytes after the sum": png(4, 5, 2, zlib.compress(ROWS) + b"more"),
    "cut": png(4, 5, 2, zlib.compress(ROWS))[:-30],
    "no end": png(4, 5, 2, zlib.compress(ROWS))[:-12],
    "a header alone": png(4, 5, 2, b"x")[:33],
    "a colour key": png(4, 5, 2, zlib.compress(ROWS), before=block(b"tRNS", bytes(6))),
    "an unknown block": png(4, 5, 2, zlib.compress(ROWS), before=block(b"ABCD", b"")),
    "another size": png(2, 5, 2, zlib.compress(ROWS[:32])),
    "a JPEG": encoded(picture(1, (4, 5, 3)), "JPEG"),
}


@pytest.mark.parametrize("keeps_encoded", [False, True])
@pytest.mark.parametrize("at", [0, 7, COUNT - 1])
@pytest.mark.parametrize("oddity", ODD)
def test_an_odd_picture_fares_as_it_does_alone(oddity, at, keeps_encoded):
    pngs = [ODD[oddity] if seed == at else png(4, 5, 2, zlib.compress(rows(seed, 4, 5, 2))) for seed in range(COUNT)]
    payloads = [example({"x": data, "y": label}) for label, data in enumerate(pngs)]
    assert_as_alone(decoder_of(keeps_encoded=keeps_encoded), payloads)


@given(st.lists(st.tuples(INTEGERS, st.binary(min_size=1)), min_size=COUNT, max_size=COUNT), st.randoms(), FLIPS)
def test_pictures_to_copy_agree_with_single_records(values, random, flips):
    pictures = [encoded(picture(at, (8, 2 + at, 3)), random.choice(["JPEG", "PNG"])) for at in range(COUNT)]
    sound = [in_any_key_order({"x": x, "y": y, "name": name}, random) for x, (y, name) in zip(pictures, values)]
    decoder = decoder_of(keeps_encoded=True)
    (span,) = spans.check_chunk(decoder, chunk_of(sound))
    assert [one.data for one in span.opened] == pictures
    assert_as_alone(decoder, sound)
    assert_as_alone(decoder, damaged(sound, flips))


@pytest.mark.parametrize("side", [8, 147, 148])  # the last is too large for a strip
def test_many_pngs_reach_every_reader_in_order(here, monkeypatch, side):
    monkeypatch.setattr(spans, "_STRIP_BYTES", 7 * side * side * 3)
    images = np.array([picture(at, (side, side, 3)) for at in range(40)])
    write("a", [{"image/encoded": encoded(image), "label": at} for at, image in enumerate(images)])
    for options, kept in ({}, slice(None)), ({"limit": 30}, slice(30)), ({"records": range(5, 33)}, slice(5, 33)):
        loaded, labels = tf1pipe.load("a", **options)
        np.testing.assert_array_equal(loaded, images[kept])
        assert labels.tolist() == list(range(40))[kept]
    for reader in tf1pipe.DirectReader, tf1pipe.QueuePipeline:
        with reader("a", batch_size=9) as batches:
            found = list(batches)
        np.testing.assert_array_equal(np.concatenate([batch.image for batch in found]), images)
        assert np.concatenate([batch.label for batch in found]).tolist() == list(range(40))
        assert all(batch.image.flags.writeable and batch.image.flags.c_contiguous for batch in found)


def test_a_dump_is_the_same_by_either_path(cli, monkeypatch):
    pictures = [encoded(picture(at, (20, 10 + at, 3)), "JPEG") for at in range(40)]
    write("a", [{"image": x, "label": at, "name": f"{at}.jpg", "notes": "n" * 600} for at, x in enumerate(pictures)])
    said = cli("dump", "a", "-o", "fast").err
    monkeypatch.setattr(spans, "_as_pictures", lambda *arguments: None)
    assert "leaves out 'notes'" in said and cli("dump", "a", "-o", "general").err == said
    assert folder_bytes("fast") == folder_bytes("general")


def test_convert_takes_the_fast_resize(cli):
    image = picture(1, (40, 50, 3))
    write("a", [{"image/encoded": encoded(image), "label": 1}])
    cli("convert", "a", "--resize", "16x20", "--resample", "fast", "-o", "b")
    (resized,), _ = tf1pipe.load("b")
    assert (resized == resize_array(image, (16, 20), "fast")).all() and (resized != resize_array(image, (16, 20))).any()
    assert "Add --resize" in cli("convert", "a", "--resample", "fast", "-o", "c", status=2).err
