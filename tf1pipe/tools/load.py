"""Whole data sets as NumPy arrays."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from typing import Any, Iterator, Sequence

from tf1pipe.errors import DataError, UsageError
from tf1pipe.files.limits import Limits
from tf1pipe.files.paths import Files
from tf1pipe.files.sources import Source
from tf1pipe.files.storage import is_url
from tf1pipe.formats.reading import read_chunks
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.parallel.executors import ExecutorWorkers, Workers
from tf1pipe.parallel.workers import usable_cores
from tf1pipe.readers.ahead import ahead
from tf1pipe.readers.direct import DirectReader
from tf1pipe.readers.engines import Decoded, Engine, Pair
from tf1pipe.schema.decode.spans import Span
from tf1pipe.schema.order import check_count
from tf1pipe.schema.overrides import SchemaOrPath
from tf1pipe.tools.growing import Growing, Loaded
from tf1pipe.tools.selection.checking import check_selection
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.reading import read_chosen

_CHUNK_BYTES = 16 << 20  # large enough that two threads seldom want the interpreter at once
_PER_TASK = 8  # pictures


def load(
    files: Files,
    schema: SchemaOrPath | None = None,
    *,
    limit: int | None = None,
    records: int | Sequence[int] | None = None,
    exclude_records: int | Sequence[int] | None = None,
    label: Any = None,
    **options: Any,
) -> tuple[Loaded, Loaded | None]:
    """``images, labels`` in file order: exact values, channels last.

    Each is one array, or a list where the records differ in shape; ``resize=(height, width)`` makes the pictures
    alike. ``labels`` is None if there are none. ``records`` and ``exclude_records`` (a range or list of positions,
    from 0) and ``label`` (values or class names) choose records, and ``limit`` takes the first so many of those. The
    other options are those of :class:`tf1pipe.DirectReader`.
    """
    check_count("limit", limit)
    selection = Selection.of(records, label, exclude_records)
    for name in {"epochs", "shuffle", "seed", "batch_size"} & set(options):
        raise UsageError(f"load reads each record once, in order. For {name}, use tf1pipe.DirectReader.")
    reader = DirectReader(files, schema, **options)
    reader._inference.with_image()
    sources, decoder = reader._sources, reader._decoder
    check_selection(selection, sources, decoder)
    size = sum(source.size for source in sources if source.compression == "none")
    images, labels = Growing(), Growing()
    # Pillow releases the interpreter while it decodes. For raw pixels, threads would cost more than they save.
    is_encoded = decoder.schema.image is not None and decoder.schema.image.is_picture
    is_heavy = is_encoded or decoder.resize is not None
    count = 2 * usable_cores()  # a thread also waits for the interpreter
    with ThreadPoolExecutor(count) as threads, ExitStack() as scope:
        read = read_chunks if limit or selection.records else partial(_read_ahead, scope)
        spans = read_chosen(selection, decoder, sources, read=read)
        workers = ExecutorWorkers(threads, count) if is_heavy else Workers()
        for span, decoded in workers.map(partial(_decode, Engine(decoder)), _tasks(spans, limit)):
            if isinstance(span, DataError):
                reader._bad(span)
                continue
            # Room that is never written to costs nothing, and growing does. But pictures that differ make a list.
            likely = min(int(1.1 * size / (span.chunk.lengths.mean() + 16)), limit or size)
            if isinstance(decoded, list):
                for at, pair in enumerate(decoded):
                    if isinstance(pair, DataError):
                        reader._bad(pair.at(span.chunk.place(at)))
                    else:
                        images.reserve(pair.image, 1, likely if decoder.resize else 0)[0] = pair.image
                        labels.append(pair.label)
                continue
            if decoded is None:
                span.copy_images(decoder, images.reserve(span.first_image, span.size, likely))
            else:
                images.reserve(decoded.image[0], span.size, likely)[...] = decoded.image
            if span.labels is not None:
                labels.reserve(span.labels[0], span.size, likely)[...] = span.labels
    return images.result(), labels.result() if decoder.schema.label else None


def _read_ahead(scope: ExitStack, source: Source, limits: Limits) -> Iterator[Chunk]:
    """A second thread reads and checksums a large local file, while this one parses and copies."""
    if source.size < _CHUNK_BYTES or is_url(source.path):
        return read_chunks(source, limits)
    return scope.enter_context(closing(ahead(read_chunks(source, limits._replace(chunk_bytes=_CHUNK_BYTES)))))


def _tasks(spans: Iterator[Span | DataError], limit: int | None) -> Iterator[Span | DataError]:
    """Spans cut to a size that keeps every thread busy, up to the limit."""
    room = limit or float("inf")
    for span in spans:
        if isinstance(span, DataError):
            yield span
            room -= 1
        else:
            span = span.cut(0, int(min(room, span.size)))
            step = span.size if span.is_uniform or span.pngs or span.chunk.lengths.max() < 4096 else _PER_TASK
            yield from (span.cut(start, start + step) for start in range(0, span.size, step))
            room -= span.size
        if room <= 0:
            return


def _decode(engine: Engine, span: Span | DataError) -> tuple[Span | DataError, Pair | list[Decoded] | None]:
    """A uniform span gets no pairs, as it is copied whole."""
    if isinstance(span, DataError):
        return span, None
    if span.is_uniform and not engine.decoder.resize:
        return span, None
    return span, engine.batch([span], False)
