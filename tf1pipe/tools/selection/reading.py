"""The chosen records of some files. The others are passed over, whatever is wrong inside them."""

from __future__ import annotations

from contextlib import suppress
from typing import Callable, Iterator, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place
from tf1pipe.files.limits import Limits
from tf1pipe.files.sources import Source, check_unchanged
from tf1pipe.formats.reading import check_counts, read_chunks
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.readers import flow
from tf1pipe.readers.base import read_spans
from tf1pipe.readers.engines import Engine
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.spans import Span, check_chunk
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.tags import tags_in

Read = Callable[[Source, Limits], Iterator[Chunk]]

_MOST_RUNS = 32  # in a chunk. With more, checking the records between them costs less than checking each run apart.


class Stored(NamedTuple):
    """A record as it is in its file."""

    position: int
    place: Place
    payload: bytes
    fault: DataError | None = None  # its label cannot be read, so whether it is chosen is not known


def read_stored(
    selection: Selection, decoder: Decoder, sources: Sequence[Source], read: Read = read_chunks
) -> Iterator[Stored]:
    """The chosen records, for a caller that only copies them. The schema matters only to a choice by label."""
    for _, number, chunk in numbered_chunks(sources, decoder.limits, selection.stop, read):
        rows = np.flatnonzero(selection.by_position(number, chunk.size)).tolist()
        if not rows:
            continue
        payloads = chunk.payloads()
        labels = tags_in(decoder, chunk) if selection.labels else None
        for at in rows:
            tags = [] if labels is None else labels[at]
            if isinstance(tags, DataError):
                yield Stored(number + at, chunk.place(at), payloads[at], tags)
            elif labels is None or selection.by_label(tags):
                yield Stored(number + at, chunk.place(at), payloads[at])


def read_chosen(
    selection: Selection, decoder: Decoder, sources: Sequence[Source], start: int = 0, read: Read = read_chunks
) -> Iterator[Span | DataError]:
    """The chosen records from position ``start`` on, with an error in the place of each bad one."""
    if selection.takes_all:
        yield from read_spans(decoder, dict(enumerate(sources)).get, len(sources), start, read)
        return
    for visit, number, chunk in numbered_chunks(sources, decoder.limits, selection.stop, read):
        for span in check_chosen(selection, decoder, chunk, number, start):
            yield span._replace(visit=visit) if isinstance(span, Span) else span


def decode_chosen(
    engine: Engine, sources: Sequence[Source], spans: Iterator[Span | DataError], batch_size: int | None, skips: bool
) -> Iterator[flow.Item]:
    """Single records from what :func:`read_chosen` gives, through any engine."""
    engine.follow(dict(enumerate(sources)).get)
    if not batch_size:
        return flow.decode_each(engine, spans)
    # TensorFlow's own reader would fill the last batch with records that were not chosen, so the graph is fed.
    fed = (span._replace(chunk=span.chunk._replace(native=False)) if isinstance(span, Span) else span for span in spans)
    return flow.unbatched(flow.decode_batches(engine, fed, batch_size, skips))


def position_after(count: int, selection: Selection, decoder: Decoder, sources: Sequence[Source]) -> int:
    """Where the first ``count`` chosen records end. If there are fewer, that is where the selection does."""
    if selection.takes_all or not count:
        return count
    with suppress(DataError):  # the work meets this damage before it has that many
        for _, number, chunk in numbered_chunks(sources, decoder.limits, selection.stop):
            rows = np.flatnonzero(chosen_rows(selection, decoder, chunk, number))
            if len(rows) >= count:
                return number + int(rows[count - 1]) + 1
            count -= len(rows)
    return selection.stop


def numbered_chunks(
    sources: Sequence[Source], limits: Limits, stop: int, read: Read = read_chunks
) -> Iterator[tuple[int, int, Chunk]]:
    """Each chunk before position ``stop``, after its file's place in ``sources`` and its first record's position."""
    number, counts = 0, []
    for visit, source in enumerate(sources):
        before = number
        for chunk in read(source, limits):
            yield visit, number, chunk
            number += chunk.size
            if number >= stop:
                return
        check_unchanged(source)
        counts.append(number - before)
    check_counts(sources, counts)


def check_chosen(
    selection: Selection, decoder: Decoder, chunk: Chunk, number: int, start: int = 0
) -> Iterator[Span | DataError]:
    """``check_chunk`` for the chosen records alone. One whose label cannot be read counts as chosen, and as bad."""
    if selection.takes_all:
        yield from check_chunk(decoder, chunk, number, start)
        return
    mask = chosen_rows(selection, decoder, chunk, number)
    mask[: max(start - number, 0)] = False
    runs = _runs(mask)
    for first, stop in runs if len(runs) <= _MOST_RUNS else [(runs[0][0], runs[-1][1])]:
        row = first
        for span in check_chunk(decoder, chunk.cut(first, stop), number + first):
            if isinstance(span, Span):
                yield from (span.cut(*run) for run in _runs(mask[row : row + span.size]))
            elif mask[row]:
                yield span
            row += span.size if isinstance(span, Span) else 1


def chosen_rows(selection: Selection, decoder: Decoder, chunk: Chunk, number: int) -> np.ndarray:
    """A mask over the chunk, whose first record has the position ``number``."""
    mask = selection.by_position(number, chunk.size)
    if selection.labels and mask.any():
        mask &= [isinstance(tags, DataError) or selection.by_label(tags) for tags in tags_in(decoder, chunk)]
    return mask


def _runs(mask: np.ndarray) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(np.concatenate([[False], mask, [False]]))).tolist()
    return list(zip(edges[::2], edges[1::2]))
