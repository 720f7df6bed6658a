"""The stages between checked spans and what a reader yields: decoding, shuffling and batching."""

from __future__ import annotations

import itertools
import random
import sys
from typing import Callable, Iterable, Iterator, Sequence, TypeVar, Union, cast

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.formats.example.features import parse_example
from tf1pipe.formats.example.json_values import small_features_of_columns
from tf1pipe.readers.engines import Decoded, Engine, Pair
from tf1pipe.readers.record import Batch, Record
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.spans import Span
from tf1pipe.schema.order import SHUFFLE_BYTES, SHUFFLE_RECORDS

Item = Union[Record, DataError]  # a record or a batch, or the error of a record that is bad
AnyItem = TypeVar("AnyItem", bound=Item)

_ARRAY_BYTES = sys.getsizeof(np.empty(0))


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


def without_bad(items: Iterable[Item], on_bad: Callable[[DataError], None]) -> Iterator[Record]:
    for item in items:
        if isinstance(item, DataError):
            on_bad(item)
        else:
            yield item


def unbatched(items: Iterable[AnyItem]) -> Iterator[AnyItem | Record]:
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
            record.image, record.label = _detached(record.image), _detached(record.label)
            capacity = min(capacity, SHUFFLE_BYTES // _bytes_of([record.image, record.label, record._stored]))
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


def _detached(value: object) -> object:
    """A view would hold its whole batch in memory."""
    return value.copy() if isinstance(value, np.ndarray) else value


def _bytes_of(value: object) -> int:
    """The memory that a value holds, with all that is inside it."""
    if isinstance(value, dict):
        return _bytes_of([*value, *value.values()])
    if isinstance(value, np.ndarray) and value.dtype != object:
        return _ARRAY_BYTES + value.nbytes
    if isinstance(value, (list, tuple, np.ndarray)):
        return sys.getsizeof(value) + sum(map(_bytes_of, value))
    return sys.getsizeof(value)


def _decode_step(engine: Engine, step: Sequence[Span | DataError], is_cut_short: bool) -> Iterator[Item]:
    spans = [span for span in step if isinstance(span, Span)]
    has_bad = len(spans) < len(step)
    decoded = engine.batch(spans, is_cut_short or has_bad) if spans else []

    def split() -> list[Item]:
        pairs = _rows(decoded) if isinstance(decoded, Pair) else iter(decoded)
        items: list[Item] = []
        for span in step:
            items += _records(engine.decoder, span, pairs) if isinstance(span, Span) else [span]
        return items

    if not isinstance(decoded, Pair) or has_bad:
        yield from split()
        return
    paths = np.repeat([span.chunk.source.path for span in spans], [span.size for span in spans])
    indices = np.concatenate([np.arange(span.size) + span.chunk.first for span in spans])
    offsets = np.concatenate([span.chunk.offsets for span in spans])
    # Nothing here is bad, so splitting gives only records.
    yield Batch(decoded.image, decoded.label, (paths, indices, offsets), cast("Callable[[], list[Record]]", split))


def _rows(batch: Pair) -> Iterator[Decoded]:
    images = itertools.repeat(None) if batch.image is None else batch.image
    labels = batch.label if isinstance(batch.label, np.ndarray) else itertools.repeat(None)
    return map(Pair, images, labels)


def _records(decoder: Decoder, span: Span, pairs: Iterator[Decoded]) -> Iterator[Item]:
    chunk = span.chunk
    stored = [record.example for record in span.checked] if span.is_parsed else chunk.payloads()
    smalls = None
    if span.columns and decoder.keeps_encoded:  # a dump lists them for every record
        smalls = small_features_of_columns(
            span.columns, parse_example(chunk.cut(0, 1).payloads()[0]).features, decoder.schema._pixel_keys
        )
    for at, (offset, pair) in enumerate(zip(chunk.offsets.tolist(), pairs)):
        if isinstance(pair, DataError):
            yield pair.at(chunk.place(at))
        else:
            place = chunk.source.path, chunk.first + at, offset
            record = Record(pair.image, pair.label, place, span.number + at, span.visit, stored[at], decoder)
            record._small = smalls[at] if smalls else None
            yield record
