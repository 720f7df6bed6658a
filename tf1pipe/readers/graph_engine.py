"""The steps around a pipeline's session: keeping it in step with the checked records, feeding it, and falling back.

TensorFlow is not trusted to notice damage, so it is asked only for records that have been found sound, and for exactly
as many. Each record then goes one of three ways:

1. The pipeline reads and decodes it, in one run.
2. It is *fed* to the same decoding operations, where TensorFlow's reader cannot be kept in step: after a skipped record
   until the next file starts, in the second part of a joined gzip file, and for URLs, CIFAR and IDX.
3. It *falls back* on NumPy, and is counted, where it has no route through the graph, where TensorFlow fails on it,
   and in a forked process.
"""

from __future__ import annotations

from typing import Iterator, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place, printable, warn
from tf1pipe.files.limits import Limits
from tf1pipe.files.sources import Source, check_unchanged
from tf1pipe.files.storage import is_url
from tf1pipe.files.text import to_text
from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.formats.pictures.resizing import resize_array
from tf1pipe.formats.reading import read_chunks
from tf1pipe.graph.compat import describe_error, tensorflow
from tf1pipe.graph.routes import Route, find_route
from tf1pipe.graph.session import Fetched, PipelineSession, is_fork_of_session
from tf1pipe.readers.engines import Decoded, Engine, Pair, SourceAt, are_alike
from tf1pipe.schema.decode.decoder import Checked, Decoder, stack
from tf1pipe.schema.decode.numpy_ops import stored_shape
from tf1pipe.schema.decode.spans import Span

_FILES_PER_START = 4096


class _Wanted(NamedTuple):
    """The checked records that one run must give: all those of the spans, or the one whose payload is given."""

    spans: Sequence[Span]
    number: int
    size: int
    payload: bytes | None = None

    @property
    def place(self) -> Place:
        return self.spans[0].chunk.place(self.number - self.spans[0].number)

    def payloads(self) -> np.ndarray:
        """As the graph takes them. A batch's are copied out of their chunks only when they are needed."""
        if self.payload is not None:
            return np.array(self.payload, object)
        return np.array([payload for span in self.spans for payload in span.chunk.payloads()], object)


class GraphEngine(Engine):
    def __init__(self, decoder: Decoder, pipeline: PipelineSession) -> None:
        super().__init__(decoder)
        self.pipeline = pipeline
        self._tensorflow_error = tensorflow().errors.OpError
        self._source_at: SourceAt = lambda visit: None
        self._next: int | None = None  # the number of the record that the pipeline would read next
        self._last_visit = -1
        self._has_warned = False
        self._is_in_fork = False
        self._first_shape: tuple[int, ...] | None = None

    def follow(self, source_at: SourceAt) -> None:
        super().follow(source_at)
        self._source_at, self._next = source_at, None
        self._is_in_fork = is_fork_of_session()
        if self._is_in_fork:
            warn(
                "TensorFlow cannot run in a fork of a process that has used it, so NumPy decodes these records. "
                "The values are the same; DirectReader or the 'spawn' start method avoids this."
            )

    def each(self, span: Span) -> Iterator[Decoded]:
        spans = [span]
        self._line_up(spans)
        shared_route = self._uniform_route(span) if span.is_uniform else None
        for at, payload in enumerate(span.chunk.payloads()):
            record = span.checked_for(at)
            route = shared_route if span.is_uniform else find_route(self.decoder, record)
            wanted = _Wanted(spans, span.number + at, 1, payload)
            fetched, failure = self._through_graph(route, wanted)
            if route and fetched:
                yield self._finish(route, fetched, record)
            else:
                pair = self.pair(self.decoder.check(payload) if span.is_uniform else record)
                self._note_fallback(wanted, [pair], failure)
                yield pair

    def batch(self, spans: Sequence[Span], is_cut_short: bool) -> Pair | list[Decoded]:
        self._line_up(spans)
        if is_cut_short:
            self._next = None  # a dataset would read on into the fault
        routes = {find_route(self.decoder, record) for span in spans for record in span.checked}
        route = routes.pop() if len(routes) == 1 and are_alike(spans) else None
        wanted = _Wanted(spans, spans[0].number, sum(span.size for span in spans))
        fetched, failure = self._through_graph(route, wanted)
        if route is None or fetched is None:
            decoded = super().batch(spans, is_cut_short)
            self._note_fallback(wanted, decoded if isinstance(decoded, list) else [], failure)
            return decoded
        is_finished = not any(form.decoder in ("bytes", "text") for form in (route.image, route.label) if form)
        if is_finished and not self.decoder.resize:
            return Pair(fetched.image, fetched.label)
        records = [span.checked_for(at) for span in spans for at in range(span.size)]
        return [self._finish(route, fetched.row(at), record) for at, record in enumerate(records)]

    def close(self) -> None:
        super().close()
        self.pipeline.close()

    def _uniform_route(self, span: Span) -> Route | None:
        """The first shape that is met becomes a constant, which shortens each run. More would grow the graph."""
        record, field = span.checked[0], self.decoder.schema.image
        route = find_route(self.decoder, record)
        if route is None or field is None or not field.shape_keys:
            return route
        shape = stored_shape(field, record.example.features)
        self._first_shape = self._first_shape or shape
        return route._replace(shape=shape) if shape == self._first_shape else route

    def _line_up(self, spans: Sequence[Span]) -> None:
        """Have the pipeline ready to read these records, or mark it as out of step."""
        if self._is_in_fork:
            return
        first, last = spans[0], spans[-1]
        is_reachable = _are_reachable(spans)
        if is_reachable and self._next == first.number and last.visit <= self._last_visit:
            return
        self._next = None
        if is_reachable and first.chunk.first == 0:
            self._start_at(first, last.visit + _FILES_PER_START)
        elif not self.pipeline.is_open:
            self.pipeline.start([first.chunk.source])  # for its decoding operations alone

    def _start_at(self, first: Span, end_visit: int) -> None:
        """Start on the span's file, and on as many after it as one TensorFlow reader can take."""
        sources = []
        for visit in range(first.visit, end_visit):
            source = self._source_at(visit)
            if source is None:
                break
            if source.size:
                if not _can_read(source, first.chunk.source):
                    break
                sources.append(source)
            self._last_visit = visit
        self.pipeline.start(sources)
        self._next = first.number

    def _through_graph(self, route: Route | None, wanted: _Wanted) -> tuple[Fetched | None, str]:
        """What the graph gives for the records, or else None and TensorFlow's error, if there was one."""
        if self._is_in_fork:
            return None, ""
        read_failure = ""
        if self._next == wanted.number:
            fetched, read_failure = self._read(route, wanted)
            if fetched:
                return fetched, ""
        try:
            fetched = self.pipeline.decode_fed(route, wanted.payloads()) if route else None
        except self._tensorflow_error as error:
            return None, describe_error(error)
        # The decoding is not at fault, so the reader was. Damage further on in the file is its one good excuse.
        if read_failure and not self._has_warned and _are_sound(wanted.spans, self.decoder.limits):
            self._warn_once(wanted, f"TensorFlow's reader failed ({read_failure}). The checked bytes are used instead.")
        return fetched, ""

    def _read(self, route: Route | None, wanted: _Wanted) -> tuple[Fetched | None, str]:
        self._next = None
        try:
            fetched = self.pipeline.fetch(route, wanted.size)
        except self._tensorflow_error as error:
            return None, describe_error(error)
        if fetched.payloads is not None and not np.array_equal(fetched.payloads, wanted.payloads()):
            return None, "it gave other records than the file holds"
        self._next = wanted.number + wanted.size
        return fetched, ""

    def _note_fallback(self, wanted: _Wanted, decoded: Sequence[Decoded], failure: str) -> None:
        bad = sum(isinstance(one, DataError) for one in decoded)
        self.fallbacks += wanted.size - bad
        # If NumPy fails too, the record is at fault, and its own error says so.
        if failure and not bad:
            self._warn_once(wanted, f"TensorFlow failed to decode it ({failure}). NumPy decodes such records instead.")

    def _warn_once(self, wanted: _Wanted, message: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            warn(f"{wanted.place}: {printable(message)} The values are the same; the direct engine avoids this.")

    def _finish(self, route: Route, fetched: Fetched, record: Checked) -> Decoded:
        """What is left after the run: text, a picture that came out still encoded, and resizing."""
        image, label = fetched.image, fetched.label
        if route.label and route.label.decoder == "text":
            label = _as_text(label) if route.label.rank else to_text(label)
        stored = record.images[0] if route.image and route.image.decoder == "bytes" else None
        if isinstance(stored, Picture):
            pair = self.pair(Checked(record.example, [stored._replace(data=image)], label))
            if isinstance(pair, Pair) and not self.decoder.keeps_encoded:
                self.fallbacks += 1
            return pair
        if route.image and self.decoder.resize:
            try:
                image = resize_array(image, self.decoder.resize, self.decoder.resample)
            except DataError:
                return self.pair(record)  # which words the error with the key's name
        return Pair(image, self.resized_label(label, record))


def _as_text(values: np.ndarray) -> np.ndarray:
    return stack([to_text(value) for value in values]) if len(values) else np.array([], str)


def _are_reachable(spans: Sequence[Span]) -> bool:
    """Whether one TensorFlow reader gives exactly these records, one after another."""
    first, last = spans[0], spans[-1]
    has_no_gap = last.number + last.size - first.number == sum(span.size for span in spans)
    return has_no_gap and all(span.chunk.native and _can_read(span.chunk.source, first.chunk.source) for span in spans)


def _can_read(source: Source, first: Source) -> bool:
    return source.is_framed and source.compression == first.compression and not is_url(source.path)


def _are_sound(spans: Sequence[Span], limits: Limits) -> bool:
    """Whether the spans' files are unchanged, and of one piece without damage to their very end."""
    try:
        for source in {span.chunk.source for span in spans}:
            check_unchanged(source)
            if not all(chunk.native for chunk in read_chunks(source, limits)):
                return False
    except DataError:
        return False
    return True
