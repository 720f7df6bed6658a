"""The graph, session and threads that one reader owns."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any, Sequence

from tf1pipe.files.sources import Source
from tf1pipe.graph import sources as pieces
from tf1pipe.graph.compat import building, new_session, tensorflow
from tf1pipe.graph.decoding import Route, decode
from tf1pipe.graph.runners import queue_runners
from tf1pipe.schema.model import Schema


class Feed:
    """Delivers the records of some files in order. Each :meth:`run` is exactly one ``Session.run``."""

    def __init__(self, schema: Schema, batch_size: int | None) -> None:
        self.schema, self.batch_size = schema, batch_size
        self.errors = tensorflow().errors.OpError
        self.session: Any = None
        self._serialized: Any = None
        self._count: Any = None
        self._fetches: dict[Route, list[Any]] = {}
        self._scope = ExitStack()

    def start(self, sources: Sequence[Source]) -> None:
        """Begin at the first record of these files, which share one compression."""
        raise NotImplementedError

    def run(self, route: Route | None, count: int, echo: bool = False, payloads: Any = None) -> list[Any]:
        """The route's tensors for the next ``count`` records; with ``echo`` or no route, their payloads come last.

        Given ``payloads`` take the place of reading, for records that TensorFlow's readers cannot reach.
        """
        fetches = self._tensors(route) if route else []
        if echo or route is None:
            fetches = [*fetches, self._serialized]
        if payloads is not None:
            return list(self.session.run(fetches, {self._serialized: payloads}))
        return list(self.session.run(fetches, None if self._count is None else {self._count: count}))

    def close(self) -> None:
        self._fetches = {}
        self.session = None
        self._scope.close()

    def _open(self, graph: Any) -> None:
        self.session = new_session(graph)
        self._scope.callback(self.session.close)

    def _tensors(self, route: Route) -> list[Any]:
        if route not in self._fetches:
            with building(self.session.graph):
                tensors = decode(self._serialized, self.schema, route)
            self._fetches[route] = [tensor for tensor in tensors if tensor is not None]
        return self._fetches[route]


class QueueFeed(Feed):
    def start(self, sources: Sequence[Source]) -> None:
        # A closed queue cannot be opened again, so each start has its own graph.
        self.close()
        graph = tensorflow().Graph()
        with building(graph) as tf:
            reader, queue = pieces.reader_and_queue(sources)
            if self.batch_size:
                self._count = tf.placeholder(tf.int64, [])
                self._serialized = tf.identity(pieces.read_exactly(reader, queue, self._count))
            else:
                self._serialized = reader.read(queue)[1]
        self._open(graph)
        self._scope.enter_context(queue_runners(self.session))


class IteratorFeed(Feed):
    def start(self, sources: Sequence[Source]) -> None:
        if self.session is None:
            graph = tensorflow().Graph()
            with building(graph):
                self._iterator = pieces.record_iterator(sources[:1], self.batch_size)
            self._serialized = self._iterator.serialized
            self._open(graph)
        self.session.run(self._iterator.initializer, self._iterator.feed(sources))
