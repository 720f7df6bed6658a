"""Whole data sets as NumPy arrays."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Any, Iterator, Sequence

import numpy as np

from tf1pipe.errors import DataError, UsageError
from tf1pipe.formats.chunks import read_chunks
from tf1pipe.formats.frames import Chunk
from tf1pipe.formats.limits import Limits
from tf1pipe.formats.paths import Files
from tf1pipe.formats.sources import Source
from tf1pipe.readers.ahead import ahead
from tf1pipe.readers.base import read_spans
from tf1pipe.readers.direct import DirectReader
from tf1pipe.readers.engines import Engine
from tf1pipe.schema.decoder import stack
from tf1pipe.schema.options import check_count
from tf1pipe.schema.spans import Span
from tf1pipe.tools.workers import ExecutorWorkers, usable_cores

_PER_TASK = 8  # pictures


def load(files: Files, schema: Any = None, *, limit: int | None = None, **options: Any) -> tuple[Any, Any]:
    """``images, labels`` in file order: exact values, channels last.

    Each is one array, or a list where the records differ in shape; ``resize=(height, width)`` makes the pictures
    alike. ``labels`` is None if there are none. The other options are those of :class:`tf1pipe.DirectReader`.
    """
    check_count("limit", limit)
    for name in {"epochs", "shuffle", "seed", "batch_size"} & set(options):
        raise UsageError(f"load reads each record once, in order. For {name}, use tf1pipe.DirectReader.")
    reader = DirectReader(files, schema, **options)
    reader._inference.with_image()
    sources, decoder = reader._sources, reader._decoder
    size = sum(source.size for source in sources if source.compression == "none")
    images, labels = _Growing(), _Growing()
    # Pillow and NumPy release the interpreter while they read, decode and copy.
    with ExitStack() as scope:
        workers = ExecutorWorkers(scope.enter_context(ThreadPoolExecutor(usable_cores())), usable_cores())

        def read(source: Source, limits: Limits) -> Iterator[Chunk]:
            return scope.enter_context(closing(ahead(read_chunks(source, limits))))

        spans = read_spans(decoder, dict(enumerate(sources)).get, len(sources), read=read)
        for span, parts in workers.map(lambda span: (span, _decode(Engine(decoder), span)), _tasks(spans, limit)):
            for part in parts:
                if isinstance(part, DataError):
                    reader._bad(part)
                    continue
                expected = min(size // (int(span.chunk.lengths.min()) + 16), limit or size)
                images.add(part[0], expected if span.pixels else 0)
                labels.add(part[1], 0)
    return images.result(), labels.result() if decoder.schema.label else None


def _tasks(spans: Iterator[Span | DataError], limit: int | None) -> Iterator[Any]:
    """Spans cut to a size that keeps every thread busy, up to the limit."""
    room = limit or float("inf")
    for span in spans:
        if isinstance(span, DataError):
            yield span
            room -= 1
        else:
            span = span.cut(0, int(min(room, span.size)))
            step = span.size if span.pixels or span.chunk.lengths.max() < 4096 else _PER_TASK
            yield from (span.cut(start, start + step) for start in range(0, span.size, step))
            room -= span.size
        if room <= 0:
            return


def _decode(engine: Engine, span: Span | DataError) -> list[Any]:
    """Runs of images with their labels, and an error for each bad record."""
    if isinstance(span, DataError):
        return [span]
    values = engine.batch([span], False)
    if isinstance(values, tuple):
        return [(values[0], [] if values[1] is None else values[1])]
    return [
        pair.at(span.chunk.place(at)) if isinstance(pair, DataError) else (pair[0][None], [pair[1]])
        for at, pair in enumerate(values)
    ]


class _Growing:
    """One array that grows in place, so that the data is not held twice. It becomes a list if the values differ."""

    def __init__(self) -> None:
        self._array: np.ndarray | None = None
        self._count = 0
        self._rest: list[Any] = []

    def add(self, values: np.ndarray | Sequence[Any], expected: int) -> None:
        array = self._array
        if self._rest or not isinstance(values, np.ndarray) or values.dtype == object:
            self._rest.extend(values)
            return
        if array is None:
            array = self._array = np.empty((max(expected, len(values)), *values.shape[1:]), values.dtype)
        if (array.shape[1:], array.dtype) != (values.shape[1:], values.dtype):
            self._rest.extend(values)
            return
        end = self._count + len(values)
        if end > len(array):
            array.resize((max(end, len(array) * 5 // 4), *array.shape[1:]), refcheck=False)
        array[self._count : end], self._count = values, end

    def result(self) -> Any:
        array = self._array
        if array is not None:
            array.resize((self._count, *array.shape[1:]), refcheck=False)
        if not self._rest:
            return np.array([]) if array is None else array
        values = [*(() if array is None else array), *self._rest]
        stacked = stack(values)
        return values if stacked.dtype == object else stacked
