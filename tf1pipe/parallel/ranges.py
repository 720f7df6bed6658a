"""Cutting files into byte ranges that workers read on their own, and joining their results.

A TFRecord file has no index, so a worker starts at the first sound header in its range. That can be wrong (a payload
may hold frames of its own), so a result is kept only if it starts where the one before it ended. Otherwise the range
is read again from there. The outcome is always that of one pass from the start.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Callable, Iterator, NamedTuple, Sequence, Union

from tf1pipe.errors import DataError
from tf1pipe.files.limits import Limits
from tf1pipe.files.sources import Source
from tf1pipe.formats.reading import check_counts, read_chunks
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.formats.tfrecord.frames import FrameReader, read_frames
from tf1pipe.formats.tfrecord.recovery import Loss, Scanner
from tf1pipe.parallel.executors import Workers

SMALLEST, LARGEST = 2 << 20, 64 << 20

Work = Callable[[Iterator[Union[Chunk, Loss]]], Any]


class Range(NamedTuple):
    """The records of a file that start at or after byte ``start`` and before ``end``."""

    source: Source
    start: int = 0
    end: int | None = None  # None for the rest of the file
    first: int = 0  # the index in the file of its first record
    is_exact: bool = True  # whether a record is known to start at ``start``

    def chunks(self, limits: Limits) -> Iterator[Chunk]:
        if not self.source.is_framed:
            return read_chunks(self.source, limits)
        return read_frames(self.source, limits, self.start, self.first, self.end)


class Part(NamedTuple):
    """A range that has been read. Record indices in ``result`` count from the range's start."""

    range: Range
    stop: int  # where the next record starts
    records: int  # damaged ones included
    result: Any

    def placed(self, fault: DataError) -> DataError:
        place = fault.place
        if place is None or place.record is None:
            return fault
        return fault.at(place._replace(record=place.record + self.range.first))


def scan_ranges(sources: Sequence[Source], work: Work, limits: Limits, workers: Workers) -> Iterator[Part]:
    """Give ``work`` the chunks and losses of each range, and yield the results in order."""
    total = sum(source.size for source in sources)
    size = min(max(total // (8 * workers.count), SMALLEST), LARGEST) if workers.is_parallel else LARGEST
    scan = partial(_scan, work, limits)
    at = index = 0
    for wanted, part in zip(_cut(sources, size), workers.map(scan, _cut(sources, size))):
        if wanted.start == 0:
            at = index = 0
        elif at >= (wanted.source.size if wanted.end is None else wanted.end):
            continue
        elif part.range.start != at:
            part = scan(wanted._replace(start=at, is_exact=True))
        yield part._replace(range=part.range._replace(first=index))
        at, index = part.stop, index + part.records


def sound_ranges(sources: Sequence[Source], limits: Limits, workers: Workers) -> Iterator[Part]:
    """Ranges with their numbers of sound records. The first fault is raised after the range that holds it."""
    counts: list[int] = []
    for part in scan_ranges(sources, _count_sound, limits, workers):
        count, fault = part.result
        if part.range.start == 0:
            counts.append(0)
        counts[-1] += count
        yield part._replace(records=count)
        if fault:
            raise part.placed(fault)
    check_counts(sources, counts)


def _count_sound(items: Iterator[Chunk | Loss]) -> tuple[int, DataError | None]:
    count = 0
    for item in items:
        if isinstance(item, Loss):
            return count, item.fault
        count += item.size
    return count, None


def _cut(sources: Sequence[Source], size: int) -> Iterator[Range]:
    for source in sources:
        starts = range(0, source.size, size) if source.can_be_cut and source.size else [0]
        for start in starts:
            yield Range(source, start, None if start == starts[-1] else start + size, 0, start == 0)


def _scan(work: Work, limits: Limits, wanted: Range) -> Part:
    if not wanted.source.is_framed:
        sizes: list[int] = []
        result = work(_unframed(wanted.source, limits, sizes))
        return Part(wanted, wanted.source.size, sum(sizes), result)
    reader = FrameReader(wanted.source, limits, wanted.start)
    with reader.stream:
        scanner = Scanner(reader)
        if not wanted.is_exact:
            scanner.find_header(wanted.end)
        found = wanted._replace(start=reader.offset, is_exact=True)
        result = work(scanner.scan(wanted.end))
        return Part(found, reader.offset, reader.index, result)


def _unframed(source: Source, limits: Limits, sizes: list[int]) -> Iterator[Chunk | Loss]:
    try:
        for chunk in read_chunks(source, limits):
            sizes.append(chunk.size)
            yield chunk
    except DataError as fault:
        offset = fault.place.offset if fault.place else None
        yield Loss(fault, offset or 0, source.size)
