"""One dump from start to end, through any engine, in one process or many."""

from __future__ import annotations

import itertools
import os
import pickle
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Callable, Generator, Iterable, Iterator, NamedTuple, Sequence

from tf1pipe.errors import DataError, Error, Place, UsageError, counted, warn
from tf1pipe.files import storage
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.sources import Source, check_unchanged
from tf1pipe.parallel.executors import Workers
from tf1pipe.parallel.ranges import Range, sound_ranges
from tf1pipe.parallel.workers import Parallelism, open_workers
from tf1pipe.readers import flow
from tf1pipe.readers.base import BadRecords, Reader, all_bad
from tf1pipe.readers.direct import DirectReader
from tf1pipe.readers.engines import Engine
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.infer.class_names import has_class_names
from tf1pipe.schema.infer.inference import Inference
from tf1pipe.schema.order import Order
from tf1pipe.schema.overrides import Overrides
from tf1pipe.tools.dump.encoding import Encoding
from tf1pipe.tools.dump.fingerprints import earlier_schemas, fingerprint_of, fingerprints_of
from tf1pipe.tools.dump.folder import Folder
from tf1pipe.tools.dump.journal import Journal
from tf1pipe.tools.dump.left_out import LeftOut
from tf1pipe.tools.dump.names import JOURNAL, LOCK, PART
from tf1pipe.tools.dump.pages import Page, PageMaker
from tf1pipe.tools.dump.recheck import recheck
from tf1pipe.tools.dump.saving import PageWriter
from tf1pipe.tools.dump.value_range import measure_range
from tf1pipe.tools.selection.checking import check_selection
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.reading import check_chosen, decode_chosen, position_after, read_chosen

_TIDY_SECONDS = 0.7  # after Ctrl-C; --resume and --overwrite remove the rest
_FEW_RECORDS = 256  # a selection that ends within these needs no pool, however large the files are

_MANY_COPIES, _MANY_BYTES = 10_000, 1 << 30  # each over a second of copying pictures
_PHOTO_BYTES, _PHOTO_CHUNK_BYTES = 16 << 10, 8 << 20  # a chunk is parsed at once, which pays only for many records


@dataclass(frozen=True)
class DumpOptions:
    format: str = "auto"
    value_range: tuple[float, float] | None = None
    limit: int | None = None
    by_label: bool = False
    per_folder: int | None = None
    skip_bad: bool = False
    resume: bool = False
    batch_size: int | None = None
    reader: type[Reader] = DirectReader
    limits: Limits = DEFAULT_LIMITS
    parallelism: Parallelism = Parallelism()
    given: Overrides = Overrides()
    selection: Selection = Selection()


class _Unit(NamedTuple):
    range: Range
    number: int  # of the records before it
    records: int


class _Stopped(NamedTuple):
    """An error that ends the dump, unlike that of one bad record."""

    error: Exception


class Dump:
    def __init__(self, sources: Sequence[Source], inference: Inference, folder: Folder, options: DumpOptions) -> None:
        self.sources, self.inference, self.folder, self.options = sources, inference, folder, options
        schema, limits = inference.with_image(), options.limits
        self._picture_bytes = _mean_encoded_size(inference)
        if self._picture_bytes >= _PHOTO_BYTES:
            limits = limits._replace(chunk_bytes=_PHOTO_CHUNK_BYTES)
        self.decoder = Decoder(schema, limits, keeps_encoded=True)
        self.bad = BadRecords(options.skip_bad, "--skip-bad")
        if options.by_label and self.decoder.schema.label is None:
            raise UsageError("--by-label needs labels, and none were found. Name their key with --label-key.")
        check_selection(options.selection, sources, self.decoder)
        self.selection = options.selection  # with the limit as a last position
        if options.limit is not None:
            self.selection = self.selection.before(position_after(options.limit, self.selection, self.decoder, sources))

    def run(
        self, inputs: Sequence[str], print_status: Callable[[str], None], progress: Callable[[int, Place], None]
    ) -> None:
        options, folder = self.options, self.folder
        stamps = [source.stamp for source in self.sources]
        with folder.held(inputs):
            earlier = folder.earlier_job()
            if options.resume and earlier:
                self._take_up(earlier)
            fingerprint = fingerprint_of(self.sources, self.decoder.schema, self._shaping)
            folder.examine(stamps, options.resume)
            is_large = None if self._may_gain_from_a_pool() else False
            with ExitStack() as tidying, ExitStack() as working:
                shared = [os.path.join(folder.real, LOCK)]
                workers = working.enter_context(open_workers(options.parallelism, self.sources, is_large, shared))
                maker = self._maker(fingerprint, workers, print_status)
                if folder.records and not self._is_vouched_for():
                    with self._items(DirectReader, 0, folder.last) as items:
                        recheck(folder, maker, items)
                folder.claim(fingerprint, stamps)
                tidying.enter_context(self._tidied())  # which must come after the workers have ended
                writer = PageWriter(folder.real, maker, folder.foreign, looks_first=bool(earlier or folder.foreign))
                self._write(writer, workers, progress)

    def _may_gain_from_a_pool(self) -> bool:
        """A pool reads the input twice, and copying a picture is little more work than reading it."""
        options, image = self.options, self.decoder.schema.image
        if options.reader is not DirectReader or options.limit is not None or self.selection.stop <= _FEW_RECORDS:
            return False
        if options.parallelism.jobs or image is None or not self._picture_bytes:
            return True
        if options.format != "auto" or options.value_range or image.bgr or self.decoder.schema.masks:
            return True  # something is decoded
        return sum(source.size for source in self.sources) >= min(_MANY_BYTES, _MANY_COPIES * self._picture_bytes)

    @property
    def _shaping(self) -> tuple[object, ...]:
        """The options that decide the output."""
        options = self.options
        chosen = options.format, options.value_range, options.limit, options.by_label, options.per_folder
        if options.selection.takes_all:
            return chosen, options.skip_bad  # as in the releases that had no selection, whose dumps must resume
        records, excluded, labels = options.selection
        return chosen, options.skip_bad, str(records), str(excluded), sorted(set(labels))

    def _take_up(self, fingerprint: str) -> None:
        """Go on with the schema that the stopped dump had, so that its records are all read in one way."""
        now = self.decoder.schema
        schemas = itertools.chain([now], earlier_schemas(self.sources, now, self.options.given, self.options.limits))
        schema = next(
            (one for one in schemas if fingerprint in fingerprints_of(self.sources, one, self._shaping)), None
        )
        if schema is None:
            raise self.folder.other_job()
        if schema is not now:
            cause = "an earlier release began this dump, and read its records or named their classes differently"
            warn(f"{cause}. The dump goes on in that way; --overwrite starts again in the new one.")
            self.decoder = self.decoder._replace(schema=schema)

    @contextmanager
    def _tidied(self) -> Iterator[None]:
        folder = self.folder
        try:
            yield
        except KeyboardInterrupt:
            folder.remove_unlisted(_TIDY_SECONDS)
            raise
        except (Error, OSError) as error:
            with suppress(OSError):
                folder.remove_unlisted()
                # After a fault that is not in the input, the stamps stay, which keep --resume quick.
                if not folder.records or (isinstance(error, DataError) and error.kind != "storage"):
                    folder.release()
            if isinstance(error, DataError) and folder.records:
                are = "is" if folder.records == 1 else "are"
                kept = f"The {counted(folder.records, 'record')} before it {are} in {Place(folder.path)}."
                raise error.at(error.place, kept) from None
            raise
        folder.remove_unlisted()
        folder.release()

    def _maker(self, fingerprint: str, workers: Workers, print_status: Callable[[str], None]) -> PageMaker:
        options = self.options
        encoding = Encoding(options.format, options.value_range, options.value_range is not None)
        if options.value_range is None:
            found = measure_range(self.sources, self.inference, self.decoder, encoding, self.selection, workers)
            encoding = encoding._replace(value_range=found)
        if encoding.value_range and options.format != "npy":
            low, high = encoding.value_range
            print_status(f"pixels: {low:g} to {high:g} is scaled to 0 to 255 (--range sets it; --format npy is exact)")
        has_names = has_class_names(self.decoder.schema) or bool(self.decoder.schema.label_text)
        layout = options.by_label, options.per_folder
        return PageMaker(self.decoder, encoding, *layout, options.skip_bad, fingerprint, has_names)

    def _is_vouched_for(self) -> bool:
        """Whether the stamps show that no input has changed. A copy can keep the old time, but not the old ctime."""
        noted = self.folder.stamped_at()
        return noted is not None and all(
            source.stamp if storage.is_url(source.path) else os.stat(source.location).st_ctime_ns <= noted
            for source in self._files()
        )

    def _files(self) -> list[Source]:
        return [half for source in self.sources for half in (source, source.labels) if half]

    def _write(self, writer: PageWriter, workers: Workers, progress: Callable[[int, Place], None]) -> None:
        folder, left_out = self.folder, LeftOut()
        with closing(self._spread(writer, workers) if workers.is_parallel else self._in_turn(writer)) as pages:
            for page in pages:
                if isinstance(page, DataError):
                    self.bad(page)
                    continue
                folder.append(page)
                for key in page.left_out:
                    left_out.add(key)
                progress(folder.records, page.place)
        if not folder.records and self.options.limit != 0:
            raise all_bad(self.sources[-1])

    @contextmanager
    def _items(self, kind: type[Reader], start: int, end: int) -> Iterator[Iterator[flow.Item]]:
        """The chosen records between two positions."""
        size = self.options.batch_size
        with kind._of(self.sources, self.decoder, Order(batch_size=size), self.bad) as reader:
            if self.options.selection.takes_all:
                yield itertools.islice(reader._items_from(start), max(end - start, 0))
            else:
                assert reader._engine is not None
                spans = read_chosen(self.selection.before(end), self.decoder, self.sources, start)
                yield decode_chosen(reader._engine, self.sources, spans, size, self.bad.skip)

    def _in_turn(self, writer: PageWriter) -> Generator[Page | DataError, None, None]:
        reading = self._items(self.options.reader, self.folder.last, self.selection.stop)
        with reading as items, Journal(_new_part(writer.folder) + JOURNAL) as journal:
            yield from writer.write(items, journal, are_listed_at_once=True)

    def _spread(self, writer: PageWriter, workers: Workers) -> Generator[Page | DataError, None, None]:
        start = self.folder.last
        for path in workers.map(partial(_dump_unit, writer, self.selection, start), self._units(workers, start)):
            with open(path, "rb") as file:
                for page in iter(partial(pickle.load, file), None):
                    if isinstance(page, _Stopped):
                        raise page.error
                    yield page
            os.unlink(path)
            os.unlink(path + JOURNAL)

    def _units(self, workers: Workers, start: int) -> Iterator[_Unit]:
        """File N is record N, so the records before a range are counted before it is written."""
        number, stop = 0, self.selection.stop
        for part in sound_ranges(self.sources, self.options.limits, workers):
            count = min(part.records, stop - number)
            if number + count > start and self.selection.by_position(number, count).any():
                yield _Unit(part.range, number, count)
            number += count
            if number == stop:
                return


def _mean_encoded_size(inference: Inference) -> int:
    """Of the sampled pictures, or 0 if they are not encoded."""
    image = inference.schema.image
    sampled = inference.sample.values(image.key) if image and image.is_picture else []
    return sum(len(value) for _, value in sampled) // max(len(sampled), 1)


def _new_part(folder: str) -> str:
    return os.path.join(folder, PART + uuid.uuid4().hex)


def _dump_unit(writer: PageWriter, selection: Selection, start: int, unit: _Unit) -> str:
    """Write a unit's pictures. Its lines go to a file, as a compressed shard is one unit however large it is."""
    path = _new_part(writer.folder)
    items = _read_unit(writer.maker.decoder, selection, start, unit)
    with open(path, "wb") as file, Journal(path + JOURNAL) as journal:
        try:
            for page in writer.write(items, journal):
                pickle.dump(page, file)
            check_unchanged(unit.range.source)
        except (DataError, OSError) as error:
            pickle.dump(_Stopped(error), file)
        pickle.dump(None, file)
    return path


def _read_unit(decoder: Decoder, selection: Selection, start: int, unit: _Unit) -> Iterable[flow.Item]:
    number, end, engine = unit.number, unit.number + unit.records, Engine(decoder)
    for chunk in unit.range.chunks(decoder.limits):
        spans = check_chosen(selection, decoder, chunk.cut(0, end - number), number, start)
        yield from flow.decode_each(engine, spans)
        number += chunk.size
        if number >= end:
            return
