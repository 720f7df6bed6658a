"""Frames, checksums and recovery, with damage at any byte."""

import gzip
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.data import frame_offsets, write
from tf1pipe.errors import DataError
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.signatures import is_header
from tf1pipe.files.sources import identify
from tf1pipe.formats.tfrecord import checksums, frames
from tf1pipe.formats.tfrecord.recovery import Loss, Scanner

PAYLOADS = st.lists(st.binary(max_size=300), min_size=1, max_size=30)


@pytest.fixture(scope="module")
def source_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("frames") / "a"

    def make(data):
        path.write_bytes(data)
        return identify(str(path))

    return make


@pytest.fixture(params=[64, DEFAULT_LIMITS.chunk_bytes])
def limits(request):
    return Limits(chunk_bytes=request.param)


def framed(payloads):
    return b"".join(map(checksums.frame, payloads))


def read(source, limits=DEFAULT_LIMITS):
    found = []
    try:
        for chunk in frames.read_frames(source, limits):
            found += chunk.payloads()
    except DataError as error:
        return found, error
    return found, None


def scan(source, limits=DEFAULT_LIMITS):
    reader = frames.FrameReader(source, limits)
    with reader.stream:
        items = list(Scanner(reader).scan())
    saved = [payload for item in items if not isinstance(item, Loss) for payload in item.payloads()]
    return saved, [(item.start, item.end) for item in items if isinstance(item, Loss)]


@given(PAYLOADS)
def test_frames_are_tensorflows(tmp_path_factory, payloads):
    path = tmp_path_factory.mktemp("written") / "a"
    write(path, payloads)
    assert path.read_bytes() == framed(payloads)


@given(PAYLOADS, st.sampled_from([bytes, gzip.compress, zlib.compress]), st.data())
def test_round_trip_with_joined_members(source_of, limits, payloads, pack, data):
    whole = framed(payloads)
    cut = data.draw(st.integers(0, len(whole)))
    assert read(source_of(pack(whole[:cut]) + pack(whole[cut:])), limits) == (payloads, None)


@pytest.mark.parametrize("size", [0x8B1F, 0x088B1F, 0x9C78, 0x0178])
def test_a_length_that_spells_a_compression_signature(source_of, size):
    assert read(source_of(framed([bytes(size)]))) == ([bytes(size)], None)


def test_every_cut_and_every_flipped_bit(source_of, limits):
    payloads = [b"first", b"", b"the third one", b"4"]
    data = framed(payloads)
    offsets = frame_offsets(data)
    for at in range(len(data)):
        hit = int(np.searchsorted(offsets, at, "right")) - 1
        found, error = read(source_of(data[:at]), limits)
        assert found == payloads[:hit]
        assert error is None if at in offsets else (error.kind, error.place[1:]) == ("truncated", (hit, offsets[hit]))
        for bit in range(8):
            source = source_of(data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :])
            found, error = read(source, limits)
            assert (found, error.kind, error.place[1:]) == (payloads[:hit], "corrupt", (hit, offsets[hit]))
            assert scan(source, limits) == (payloads[:hit] + payloads[hit + 1 :], [tuple(offsets[hit : hit + 2])])


@pytest.mark.parametrize("pack", [gzip.compress, zlib.compress])
def test_a_compressed_file_cut_or_flipped_anywhere_is_never_silently_short(source_of, pack):
    payloads = [b"record %d" % number for number in range(12)]
    data = pack(framed(payloads))
    for at in range(1, len(data)):
        found, error = read(source_of(data[:at]))
        assert error is not None and found == payloads[: len(found)]
        found, error = read(source_of(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]))
        assert set(found) <= set(payloads) if error else found == payloads


@given(PAYLOADS, st.data())
def test_salvage_keeps_every_record_outside_the_damage(source_of, limits, payloads, data):
    payloads = [b"%d:%s" % pair for pair in enumerate(payloads)]
    whole = framed(payloads)
    start = data.draw(st.integers(0, len(whole)))
    end = data.draw(st.integers(start, min(start + 400, len(whole))))
    damaged = whole[:start] + data.draw(st.binary(max_size=200)) + whole[end:]
    saved, lost = scan(source_of(damaged)._replace(compression="none"), limits)
    assert saved == [payload for payload in payloads if checksums.frame(payload) in damaged]
    assert sum(end - start for start, end in lost) + len(framed(saved)) == len(damaged)


@given(PAYLOADS, st.lists(st.integers(0, 10**6), max_size=3))
def test_one_pass_of_the_crc_agrees_with_one_for_each_record(payloads, flips):
    data = np.frombuffer(framed(payloads), np.uint8).copy()
    edges = np.array(frame_offsets(data.tobytes()))
    data[[at % len(data) for at in flips]] ^= 1
    before = data.copy()
    each = [checksums.payload_sound(data, start, end) for start, end in zip(edges, edges[1:])]
    assert checksums.all_payloads_sound(data, edges[:-1], edges[1:]) == all(each)
    assert checksums.sound_headers(data, edges[:-1]).tolist() == [is_header(data[at:].tobytes()) for at in edges[:-1]]
    assert np.array_equal(data, before)


def test_garbage_full_of_sound_headers_costs_linear_work(source_of, monkeypatch):
    real, sizes = checksums.all_payloads_sound, []

    def counting(data, starts, ends):
        sizes.append(int(ends[-1] - starts[0]))
        return real(data, starts, ends)

    monkeypatch.setattr(checksums, "all_payloads_sound", counting)
    data = checksums.frame(bytes(50_000))[:12] * 20_000
    assert scan(source_of(data))[0] == [] and 0 < sum(sizes) < 20 * len(data)
