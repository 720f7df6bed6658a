"""The stages between checked spans and what a reader yields: decoding, shuffling and batching."""

from __future__ import annotations

import itertools
import random
from typing import Any, Callable, Iterable, Iterator, Sequence

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.formats.example.features import parse_example
from tf1pipe.formats.example.json_values import small_features_of_columns
from tf1pipe.readers.engines import Engine, Pair
from tf1pipe.readers.record import Batch, Record
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.spans import Span
from tf1pipe.schema.order import SHUFFLE_BYTES, SHUFFLE_RECORDS

Item = Any  # a Record, a Batch, or the DataError of a record that is bad


def decode_each(engine: Engine, spans: Iterable[Span | DataError]) -> Iterator[Item]:
    for span in spans:
        if isinstance(span, DataError):
            yield span
        else:
            yield from _records(engine.decoder, span, engine.each(span))


def decode_batches(engine: Engine, spans: Iterable[Span | DataError], size: int, skips: bool) -> Iterator[Item]:
    """One decode for each ``size`` records. Whatever came before a fault is delivered before it."""
    step: list[Span | DataError] = []
    room = size
    try:
        for span in spans:
            if isinstance(span, DataError):
                step.append(span)
                if not skips or room == size:
                    yield from _decode_step(engine, step, True)
                    step, room = [], size
                continue
            while span.size >= room:
                whole, step = [*step, span.cut(0, room)], []
                yield from _decode_step(engine, whole, False)
                span, room = span.cut(room, span.size), size
            if span.size:
                step.append(span)
                room -= span.size
    except DataError:
        yield from _decode_step(engine, step, True)
        raise
    yield from _decode_step(engine, step, False)


def without_bad(items: Iterable[Item], on_bad: Callable[[DataError], None]) -> Iterator[Item]:
    for item in items:
        if isinstance(item, DataError):
            on_bad(item)
        else:
            yield item


def unbatched(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        yield from item._split() if isinstance(item, Batch) else [item]


def shuffled(records: Iterable[Record], files: int, generator: random.Random) -> Iterator[Record]:
    """Draw from a bounded buffer, which is emptied between epochs so that each has every record once."""
    buffer: list[Record] = []
    epoch, capacity = 0, SHUFFLE_RECORDS

    def drain() -> Iterator[Record]:
        generator.shuffle(buffer)
        while buffer:
            yield buffer.pop()

    try:
        for record in records:
            if record._visit // files != epoch:
                yield from drain()
                epoch = record._visit // files
            capacity = min(capacity, SHUFFLE_BYTES // (getattr(record.image, "nbytes", 0) + 1))
            if record.image is not None:
                record.image = record.image.copy()  # a view would hold its whole batch in memory
            buffer.append(record)
            while len(buffer) > capacity:
                at = generator.randrange(len(buffer))
                buffer[at], buffer[-1] = buffer[-1], buffer[at]
                yield buffer.pop()
    except DataError:
        yield from drain()
        raise
    yield from drain()


def batched(items: Iterable[Record], size: int) -> Iterator[Batch]:
    """Whole batches pass through; single records are gathered. The last short batch is kept."""
    held: list[Record] = []
    try:
        for item in items:
            if isinstance(item, Batch) and not held:
                yield item
                continue
            held += item._split() if isinstance(item, Batch) else [item]
            if len(held) >= size:
                yield Batch.of(held[:size])
                held = held[size:]
    except DataError:
        if held:
            yield Batch.of(held)
        raise
    if held:
        yield Batch.of(held)


def _decode_step(engine: Engine, step: Sequence[Span | DataError], is_cut_short: bool) -> Iterator[Item]:
    spans = [span for span in step if isinstance(span, Span)]
    values = engine.batch(spans, is_cut_short or len(spans) < len(step)) if spans else []

    def split() -> list[Item]:
        pairs: Any = values
        if isinstance(values, tuple):
            pairs = zip(*(itertools.repeat(None) if part is None else part for part in values))
        pairs = iter(pairs)
        parts = (_records(engine.decoder, span, pairs) if isinstance(span, Span) else [span] for span in step)
        return [item for part in parts for item in part]

    if isinstance(values, list) or len(spans) < len(step):
        yield from split()
        return
    paths = np.repeat([span.chunk.source.path for span in spans], [span.size for span in spans])
    indices = np.concatenate([np.arange(span.size) + span.chunk.first for span in spans])
    yield Batch(values[0], values[1], (paths, indices, np.concatenate([span.chunk.offsets for span in spans])), split)


def _records(decoder: Decoder, span: Span, pairs: Iterator[Pair]) -> Iterator[Item]:
    chunk = span.chunk
    stored: Sequence[Any] = chunk.payloads() if span.pixels else [record.example for record in span.checked]
    smalls = None
    if span.columns and decoder.keeps_encoded:  # a dump lists them for every record
        smalls = small_features_of_columns(span.columns, parse_example(stored[0]).features, decoder.schema._pixel_keys)
    for at, (offset, pair) in enumerate(zip(chunk.offsets.tolist(), pairs)):
        if isinstance(pair, DataError):
            yield pair.at(chunk.place(at))
        else:
            place = chunk.source.path, chunk.first + at, offset
            record = Record(pair[0], pair[1], place, span.number + at, span.visit, stored[at], decoder)
            record._small = smalls[at] if smalls else None
            yield record
