"""Each fast path against the general one."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.data import example, picture
from tf1pipe.errors import DataError
from tf1pipe.files.sources import Source
from tf1pipe.formats.example.columns import read_columns
from tf1pipe.formats.example.features import kind_of, parse_example
from tf1pipe.formats.example.json_values import small_features, small_features_of_columns
from tf1pipe.formats.pictures.encoding import encode_jpeg, encode_jpegs
from tf1pipe.formats.tfrecord.chunks import SLACK, Chunk
from tf1pipe.readers.engines import Engine
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.spans import as_uniform
from tf1pipe.schema.model import Field, Schema

COUNT = 20
INTEGERS = st.one_of(st.integers(0, 999), st.integers(-(2**63), 2**63 - 1))
FLOATS = st.lists(st.floats(width=32, allow_nan=False), min_size=1, max_size=2)
FLIPS = st.lists(st.tuples(st.integers(0, COUNT - 1), st.integers(0, 10**4), st.integers(1, 255)), max_size=2)


def chunk_of(payloads):
    lengths = np.array([len(payload) for payload in payloads])
    starts = np.cumsum(lengths) - lengths
    data = np.frombuffer(b"".join(payloads) + bytes(SLACK), np.uint8)
    return Chunk(Source("a", "records", "none", 0, "", "a"), 0, data, starts, lengths, starts, True)


def in_any_key_order(features, random):
    """An Example whose entries come in a random order, as TensorFlow 1's writer gives them."""
    entries = []
    for key in random.sample(sorted(features), len(features)):
        single = example({key: features[key]})
        entries.append(single[next(at for at in range(1, 6) if single[at] < 128) + 1 :])
    body, size = b"".join(entries), sum(map(len, entries))
    return bytes([10, size] if size < 128 else [10, size & 127 | 128, size >> 7]) + body


def damaged(payloads, flips):
    payloads = [bytearray(payload) for payload in payloads]
    for record, at, bits in flips:
        payloads[record][at % len(payloads[record])] ^= bits
    return [bytes(payload) for payload in payloads]


def assert_columns_agree(payloads):
    columns = read_columns(chunk_of(payloads))
    try:
        parse_example(payloads[0])
    except DataError:
        return None  # callers parse the first record themselves
    for at, payload in enumerate(payloads if columns else ()):
        features = parse_example(payload).features
        assert {key: kind_of(values) for key, values in features.items()} == {
            key: one.kind for key, one in columns.items()
        }
        for key, column in columns.items():
            stored = column.data[column.starts[at] :][: column.sizes[at]].tobytes()
            if column.kind == "int64_list" and column.integers() is not None:
                assert features[key].tolist() == [column.integers()[at]]
            elif column.kind != "int64_list":
                assert stored == (features[key][0] if column.kind == "bytes_list" else features[key].tobytes())
    return columns


@given(
    st.lists(st.tuples(INTEGERS, FLOATS, st.sampled_from([1, 5, 130])), min_size=COUNT, max_size=COUNT),
    st.randoms(),
    FLIPS,
)
def test_columns_agree_with_protobuf(rows, random, flips):
    records = [
        {"label": number, "é/floats": floats, "b": bytes(range(size)), "shape": [3, 400]}
        for number, floats, size in rows
    ]
    payloads = [in_any_key_order(record, random) for record in records]
    assert assert_columns_agree(payloads) is not None
    assert_columns_agree(damaged(payloads, flips))


@given(
    st.sampled_from(["uint8", "int16", "float32"]),
    st.sampled_from(["hwc", "chw"]),
    st.booleans(),
    st.lists(INTEGERS, min_size=COUNT, max_size=COUNT),
    st.randoms(),
    FLIPS,
)
def test_a_uniform_span_agrees_with_single_records(dtype, layout, bgr, labels, random, flips):
    decoder = Decoder(Schema(Field("x", "raw", dtype, (3, "h", 3), layout, bgr), Field("y", "int64_list")))
    records = [{"x": picture(at, (3, 2, 3)).astype(dtype).tobytes(), "h": 2, "y": y} for at, y in enumerate(labels)]
    sound = [in_any_key_order(record, random) for record in records]
    assert as_uniform(decoder, chunk_of(sound), 0) is not None
    for payloads in (sound, damaged(sound, flips)):
        span = as_uniform(decoder, chunk_of(payloads), 0)
        smalls = span and small_features_of_columns(span.columns, span.checked[0].example.features, ["x"])
        assert smalls or payloads is not sound
        assert not smalls or smalls == [small_features(parse_example(one).features, ["x"]) for one in payloads]
        for image, label, payload in zip(*Engine(decoder).batch([span], False), payloads) if span else ():
            record = decoder.check(payload)
            np.testing.assert_array_equal(image, decoder.image(record.images))
            assert label == record.label


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([(), (1,), (3,)]), st.integers(1, 30))
def test_jpegs_encoded_together_are_those_encoded_alone(height, width, channels, count):
    arrays = list(np.random.RandomState(count).randint(0, 256, (count, height, width, *channels), np.uint8))
    assert encode_jpegs(arrays) == [encode_jpeg(array) for array in arrays]
