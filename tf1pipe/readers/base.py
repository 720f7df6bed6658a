"""The interface that the three readers share."""

from __future__ import annotations

import itertools
import random
from contextlib import closing
from functools import lru_cache
from typing import Any, Callable, Generator, Iterator, Sequence, TypeVar

from tf1pipe.errors import DataError, Place, UsageError, warn
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.paths import Files, resolve
from tf1pipe.files.sources import Source, check_unchanged
from tf1pipe.formats.pictures.resizing import check_resample, checked_size
from tf1pipe.formats.reading import check_counts, read_chunks
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.readers import flow
from tf1pipe.readers.ahead import ahead
from tf1pipe.readers.cursor import Cursor
from tf1pipe.readers.engines import Engine, SourceAt
from tf1pipe.readers.record import Record
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.spans import Span, check_chunk
from tf1pipe.schema.infer.inference import infer
from tf1pipe.schema.order import Order, check_count
from tf1pipe.schema.overrides import Overrides, SchemaOrPath

R = TypeVar("R", bound="Reader")

_NAMED_SKIPS = 100


class BadRecords:
    """Stops at a record that does not fit, or names and counts it."""

    def __init__(self, skip: bool, option: str = "skip_bad=True") -> None:
        self.skip, self.option, self.count = skip, option, 0

    def __call__(self, error: DataError) -> None:
        if not self.skip:
            raise error.at(error.place, f"Pass {self.option} to leave such records out.")
        self.count += 1
        if self.count <= _NAMED_SKIPS:
            more = " Any more are only counted." if self.count == _NAMED_SKIPS else ""
            warn(f"left out {error.place}: {error.cause}{more}")


class Reader:
    """Yields every record of ``files`` once in each epoch, in order unless ``shuffle`` is set.

    Without a ``schema`` one is inferred. ``overrides`` are ``image_key``, ``label_key``, ``shape``, ``dtype``,
    ``layout``, ``label_dtype``, ``label_shape``, ``bgr`` and ``label_map``.
    """

    def __init__(
        self,
        files: Files,
        schema: SchemaOrPath | None = None,
        *,
        epochs: int | None = 1,
        shuffle: bool = False,
        seed: int | None = None,
        batch_size: int | None = None,
        resize: tuple[int, int] | None = None,
        resample: str = "default",
        skip_bad: bool = False,
        max_record_bytes: int = DEFAULT_LIMITS.record_bytes,
        max_pixels: int = DEFAULT_LIMITS.pixels,
        **overrides: Any,
    ) -> None:
        order = Order(epochs, shuffle, seed, batch_size)
        check_count("max_record_bytes", max_record_bytes)
        check_count("max_pixels", max_pixels)
        limits = Limits(max_record_bytes, max_pixels)
        size = checked_size(resize, limits)
        check_resample(resample, size)
        given = Overrides.from_options({"schema": schema, **overrides})
        sources = resolve(files)
        self._inference = infer(sources, given, limits)
        decoder = Decoder(self._inference.settled(), limits, size, resample=resample)
        self._set_up(sources, decoder, order, BadRecords(skip_bad))

    @classmethod
    def _of(cls: type[R], sources: Sequence[Source], decoder: Decoder, order: Order, bad: BadRecords) -> R:
        """A reader for a command that has already resolved the files and inferred the schema."""
        reader = cls.__new__(cls)
        reader._set_up(sources, decoder, order, bad)
        return reader

    def _set_up(self, sources: Sequence[Source], decoder: Decoder, order: Order, bad: BadRecords) -> None:
        self.schema = decoder.schema
        self._sources, self._decoder, self._order, self._bad = sources, decoder, order, bad
        self._engine: Engine | None = None
        self._cursor: Cursor | None = None
        self._earlier_fallbacks = 0

    @property
    def skipped(self) -> int:
        """How many bad records ``skip_bad`` has left out so far."""
        return self._bad.count

    @property
    def fallbacks(self) -> int:
        """How many records so far were not decoded in the graph, for whatever reason. 0 for a reader without one."""
        return self._earlier_fallbacks + (self._engine.fallbacks if self._engine else 0)

    def __enter__(self: R) -> R:
        if self._engine is not None:
            raise UsageError("this reader is already open. Make another for a second 'with' block.")
        self._engine = self._make_engine()
        self._cursor = Cursor(self._flow(self._engine))
        return self

    def __exit__(self, *exception: object) -> None:
        if self._engine is None or self._cursor is None:
            return
        if self._cursor.is_inherited:
            return  # closing would wait for threads that only the parent has
        self._earlier_fallbacks = self.fallbacks
        with closing(self._engine), closing(self._cursor):
            self._engine, self._cursor = None, None

    def __iter__(self: R) -> R:
        return self

    def __next__(self) -> Record:
        cursor = self._cursor
        if cursor is None:
            raise self._not_open()
        return cursor.take()

    def _items_from(self, start: int) -> Iterator[flow.Item]:
        """Single records from number ``start`` on, with an error in the place of each bad one."""
        if self._engine is None:
            raise self._not_open()
        return flow.unbatched(read_items(self._engine, self._sources, self._order, self._bad.skip, start=start))

    def _not_open(self) -> UsageError:
        name = type(self).__name__
        return UsageError(f"a reader works inside its block: 'with tf1pipe.{name}(files) as records:'.")

    def _make_engine(self) -> Engine:
        return Engine(self._decoder)

    def _rewind(self) -> None:
        if self._engine is None or self._cursor is None or self._cursor.is_inherited:
            return
        self._cursor.close()
        self._cursor = Cursor(self._flow(self._engine))

    def _flow(self, engine: Engine) -> Generator[Record, None, None]:
        order = self._order
        generator = random.Random(None if order.seed is None else int(order.seed))
        items = read_items(engine, self._sources, order, self._bad.skip, generator.getrandbits(64))
        if self._bad.skip:
            items = _with_a_sound_record(items, self._sources)
        records: Iterator[Record] = flow.without_bad(items, self._bad)
        if order.shuffle:
            records = flow.shuffled(flow.unbatched(records), len(self._sources), generator)
        yield from flow.batched(records, order.batch_size) if order.batch_size else records


def read_items(
    engine: Engine, sources: Sequence[Source], order: Order, skips: bool, seed: int = 0, start: int = 0
) -> Iterator[flow.Item]:
    """Records or batches from number ``start`` on, with an error in the place of each bad record."""

    @lru_cache(maxsize=4)
    def files_of(epoch: int) -> Sequence[Source]:
        return random.Random(seed + epoch).sample(sources, len(sources)) if order.shuffle else sources

    def source_at(visit: int) -> Source | None:
        epoch, at = divmod(visit, len(sources))
        return files_of(epoch)[at] if order.epochs is None or epoch < order.epochs else None

    engine.follow(source_at)
    spans = read_spans(engine.decoder, source_at, len(sources), start)
    if order.batch_size:
        # The next batch is checked while this one is decoded.
        return flow.decode_batches(engine, engine.scope.enter_context(closing(ahead(spans))), order.batch_size, skips)
    return flow.decode_each(engine, spans)


def read_spans(
    decoder: Decoder,
    source_at: SourceAt,
    files: int,
    start: int = 0,
    read: Callable[[Source, Limits], Iterator[Chunk]] = read_chunks,
) -> Iterator[Span | DataError]:
    number, has_sound = 0, start > 0
    first_epoch: list[tuple[Source, int]] = []
    for visit in itertools.count():
        source, before = source_at(visit), number
        if source is None:
            return
        for chunk in read(source, decoder.limits):
            for span in check_chunk(decoder, chunk, number, start):
                has_sound = has_sound or isinstance(span, Span)
                yield span._replace(visit=visit) if isinstance(span, Span) else span
            number += chunk.size
        check_unchanged(source)
        if visit < files:
            first_epoch.append((source, number - before))
        if visit == files - 1:
            check_counts(*zip(*first_epoch))
            if not has_sound:
                raise all_bad(source)


def _with_a_sound_record(items: Iterator[flow.Item], sources: Sequence[Source]) -> Iterator[flow.Item]:
    """The items, unless a whole epoch is bad. A picture with a sound header shows its fault only when decoded."""
    first_place, meetings_left = None, 0
    for item in items:
        if not isinstance(item, DataError):
            yield item
            yield from items
            return
        if first_place is None and item.place:
            first_place = item.place
            meetings_left = sum(source.path == first_place.path for source in sources)
        if item.place == first_place:
            if not meetings_left:
                break  # the second epoch has begun
            meetings_left -= 1
        yield item
    raise all_bad(sources[-1])


def all_bad(source: Source) -> DataError:
    return DataError("every record was bad.", "'tf1pipe inspect' shows what they hold.", Place(source.path))
