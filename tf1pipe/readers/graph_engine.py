"""Turning checked records into values through a TensorFlow session, one run for each record or batch.

TensorFlow is not trusted to notice damage, so it is asked only for records that have been found sound, and for exactly
as many. Where its reader cannot be kept in step with them (after a skipped record, in the second part of a joined gzip
file, for a URL) the checked bytes are fed to the same decoding operations, until the next file starts.
"""

from __future__ import annotations

from typing import Any, Callable, Iterator, Sequence

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.files.sources import Source
from tf1pipe.files.storage import is_url
from tf1pipe.files.text import to_text
from tf1pipe.formats.pictures.resizing import resize_array
from tf1pipe.graph.decoding import Route, find_route
from tf1pipe.graph.feeds import Feed
from tf1pipe.readers.engines import Engine, Pair, are_alike
from tf1pipe.schema.decode.decoder import Checked, Decoder, stack
from tf1pipe.schema.decode.spans import Span

_FILES_PER_START = 4096


class GraphEngine(Engine):
    def __init__(self, decoder: Decoder, feed: Feed) -> None:
        super().__init__(decoder)
        self.feed = feed
        self._source_at: Callable[[int], Source | None] = lambda visit: None
        self._next: int | None = None  # the number of the record that the feed would read next
        self._last_visit = -1

    def follow(self, source_at: Callable[[int], Source | None]) -> None:
        super().follow(source_at)
        self._source_at, self._next = source_at, None

    def each(self, span: Span) -> Iterator[Pair]:
        self._line_up([span])
        echo = span.chunk.source.compression != "none"
        uniform = find_route(self.decoder, span.checked[0]) if span.pixels else None
        for at, payload in enumerate(span.chunk.payloads()):
            record = span.checked[0 if span.pixels else at]
            route = uniform if span.pixels else find_route(self.decoder, record)
            values = self._run(route, span.number + at, 1, payload, echo)
            if route and values:
                yield self._finish(route, values, record)
            else:
                yield self.pair(self.decoder.check(payload) if span.pixels else record)

    def batch(self, spans: Sequence[Span], is_cut_short: bool) -> tuple[Any, Any] | list[Pair]:
        self._line_up(spans)
        if is_cut_short:
            self._next = None  # a dataset would read on into the fault
        records = [record for span in spans for record in span.checked]
        routes = {find_route(self.decoder, record) for record in records}
        route = routes.pop() if len(routes) == 1 and are_alike(spans) else None
        echo = spans[0].chunk.source.compression != "none"
        values = self._run(route, spans[0].number, sum(span.size for span in spans), spans, echo)
        if route is None or values is None:
            return super().batch(spans, is_cut_short)
        if self.decoder.resize or any(form and form.decoder in ("bytes", "text") for form in route):
            each = [span.checked[0 if span.pixels else at] for span in spans for at in range(span.size)]
            return [self._finish(route, list(row), record) for row, record in zip(zip(*values), each)]
        return values[0] if route.image else None, values[-1] if route.label else None

    def close(self) -> None:
        super().close()
        self.feed.close()

    def _line_up(self, spans: Sequence[Span]) -> None:
        """Have the feed ready to read these records, or mark it as out of step."""
        first, last = spans[0], spans[-1]
        reachable = all(span.chunk.native and _can_read(span.chunk.source, first.chunk.source) for span in spans)
        reachable = reachable and last.number + last.size - first.number == sum(span.size for span in spans)
        if reachable and self._next == first.number and last.visit <= self._last_visit:
            return
        self._next = None
        if reachable and first.chunk.first == 0:
            sources = []
            for visit in range(first.visit, last.visit + _FILES_PER_START):
                source = self._source_at(visit)
                if source is None or source.size and not _can_read(source, first.chunk.source):
                    break
                sources += [source] if source.size else []
                self._last_visit = visit
            self.feed.start(sources)
            self._next = first.number
        elif self.feed.session is None:
            self.feed.start([first.chunk.source])

    def _run(self, route: Route | None, number: int, count: int, payloads: Any, echo: bool) -> list[Any] | None:
        """The route's values, or None if the graph cannot give them and NumPy must."""
        if self._next == number:
            self._next = None
            try:
                values = self.feed.run(route, count, echo)
                # On a damaged compressed file TensorFlow can move on to the next one early, without a word.
                if not echo or np.array_equal(np.array(values.pop(), object), _as_fed(payloads)):
                    self._next = number + count
                    return values
            except self.feed.errors:
                pass
        try:
            return self.feed.run(route, count, payloads=_as_fed(payloads))
        except self.feed.errors:
            return None

    def _finish(self, route: Route, values: list[Any], record: Checked) -> Pair:
        image, label = values[0] if route.image else None, values[-1] if route.label else None
        if route.label and route.label.decoder == "text":
            texts = [to_text(text) for text in np.ravel(np.array(label, object))]
            label = texts[0] if route.label.rank == 0 else stack(texts) if texts else record.label
        if route.image and route.image.decoder == "bytes":
            return self.pair(Checked(record.example, [record.images[0]._replace(data=image)], label))
        if route.image and self.decoder.resize:
            try:
                image = resize_array(values[0], self.decoder.resize)
            except DataError:
                return self.pair(record)
        return image, label


def _as_fed(payloads: bytes | Sequence[Span]) -> np.ndarray:
    """One record's payload, or a batch's, which are copied out of their chunks only when they are needed."""
    if isinstance(payloads, bytes):
        return np.array(payloads, object)
    return np.array([payload for span in payloads for payload in span.chunk.payloads()], object)


def _can_read(source: Source, first: Source) -> bool:
    return source.is_framed and source.compression == first.compression and not is_url(source.path)
