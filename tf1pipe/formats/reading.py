"""Any source as chunks of Example payloads, so that every tool takes CIFAR and IDX files as well as TFRecords."""

from __future__ import annotations

from typing import Iterable, Iterator, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place, warn
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.sources import Source
from tf1pipe.formats import fixed
from tf1pipe.formats.example.conventions import to_features
from tf1pipe.formats.example.features import serialize_example
from tf1pipe.formats.tfrecord.chunks import SLACK, Chunk
from tf1pipe.formats.tfrecord.frames import read_frames


def read_chunks(source: Source, limits: Limits = DEFAULT_LIMITS) -> Iterator[Chunk]:
    """Every record of one source up to its first fault, which is then raised."""
    if source.is_framed:
        return read_frames(source, limits)
    if source.kind == "idx":
        return _as_examples(source, fixed.read_idx(source, limits))
    return _as_examples(source, fixed.read_fixed(source, fixed.layout_of(source)))


def read_all(sources: Sequence[Source], limits: Limits = DEFAULT_LIMITS) -> Iterator[Chunk]:
    """Every record of every source. No records at all is an error, and an empty file among others a warning."""
    counts = []
    for source in sources:
        counts.append(0)
        for chunk in read_chunks(source, limits):
            counts[-1] += chunk.size
            yield chunk
    check_counts(sources, counts)


def read_payloads(sources: Sequence[Source], limits: Limits = DEFAULT_LIMITS) -> Iterator[tuple[Place, bytes]]:
    """:func:`read_all`, a record at a time."""
    for chunk in read_all(sources, limits):
        for at, payload in enumerate(chunk.payloads()):
            yield chunk.place(at), payload


def check_counts(sources: Sequence[Source], counts: Sequence[int]) -> None:
    if not any(counts):
        raise no_records(sources)
    for source, count in zip(sources, counts):
        if not count:
            warn(f"{Place(source.path)} is empty: it holds no records.")


def no_records(sources: Sequence[Source]) -> DataError:
    others = f", nor in the {len(sources) - 1} after it" if len(sources) > 1 else ""
    remedy = "Check that the writer was closed and that the copy is complete."
    return DataError(f"there are no records in this empty file{others}.", remedy, Place(sources[0].path), "empty")


def _as_examples(source: Source, records: Iterable[tuple[int, fixed.FixedRecord]]) -> Iterator[Chunk]:
    payloads: list[bytes] = []
    offsets: list[int] = []
    first = 0

    def flush() -> Iterator[Chunk]:
        nonlocal first
        if payloads:
            lengths = np.array([len(payload) for payload in payloads], np.int64)
            data = np.frombuffer(b"".join([*payloads, bytes(SLACK)]), np.uint8)
            yield Chunk(source, first, data, np.cumsum(lengths) - lengths, lengths, np.array(offsets), False)
            first += len(payloads)
            del payloads[:], offsets[:]

    try:
        for offset, record in records:
            payloads.append(serialize_example(to_features(record)))
            offsets.append(offset)
            if len(payloads) * len(payloads[0]) >= DEFAULT_LIMITS.chunk_bytes:
                yield from flush()
    except DataError:
        yield from flush()
        raise
    yield from flush()
