"""Record each run that the script makes, by whatever door it enters the session."""

from __future__ import annotations

import itertools
import os
import sys
import threading
import time
import weakref
from typing import Any, Callable, Sequence

from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.fills import Gauges
from tf1pipe.observe.probe.graphs import Graphs, as_names
from tf1pipe.observe.probe.patching import around, describe_error
from tf1pipe.observe.probe.previews import preview
from tf1pipe.observe.probe.sites import Site, site_of

DETAILED_RUNS = 200
_FIRST_ERRORS = 3
_MOST_FED_NAMES = 1000


class Watched:
    """What the probe keeps about one session. It must not keep the session alive."""

    def __init__(self, number: int, session: Any, gauges: Gauges) -> None:
        self.number = number
        self.session = weakref.ref(session)
        self.gauges = gauges
        self.steps: dict[Any, WatchedStep] = {}
        self.feeders: dict[threading.Thread, Site] = {}
        self.closed = False

    def fills(self, thorough: bool) -> dict[str, int]:
        session = self.session()
        if session is None or self.closed:
            return {}
        return self.gauges.read(session, thorough)


class WatchedStep:
    """One set of fetches, from one line, on one thread."""

    def __init__(self, number: int, watched: Watched, held: Any, counts: bool, takes_names: bool) -> None:
        self.number = number
        self.watched = watched
        self.held = held  # the key holds ids, which stay unique only while their objects live
        self.counts = counts
        self.takes_names = takes_names
        self.errors = 0
        self.names: set[Any] = set()


class Sessions:
    def __init__(
        self,
        channel: Channel,
        graphs: Graphs,
        tracing: bool,
        max_runs: int | None,
        state: Callable[..., dict[str, Any]],
    ) -> None:
        self._channel = channel
        self._graphs = graphs
        self._tracing = tracing
        self._max_runs = max_runs
        self._runs = itertools.count(1)
        self._details = itertools.count()
        self._numbers = itertools.count()
        self._by_session: weakref.WeakKeyDictionary[Any, Watched] = weakref.WeakKeyDictionary()
        self._gauges: dict[int, Gauges] = {}
        self._bounded: set[int] = set()
        self._lock = threading.RLock()
        self.runner_threads: dict[int, Callable[[Callable[[], Any]], Callable[[], Any]]] = {}
        self.in_flight: dict[int, tuple[WatchedStep, float, bool]] = {}
        self.last_end = 0.0
        self.state = state
        self.close_listeners: list[Callable[[Watched], None]] = []
        self._open: list[Watched] = []

    def install(self) -> None:
        from tensorflow.python.client import session as client

        base = client.BaseSession
        do_run, run = base._do_run, base.run
        get_ident, runner_threads = threading.get_ident, self.runner_threads

        # These two are on the path of every record, so they go without the extra frame of around().
        def observed_do_run(session: Any, handle: Any, targets: Any, fetches: Any, feeds: Any, *rest: Any) -> Any:
            if get_ident() in runner_threads:
                return do_run(session, handle, targets, fetches, feeds, *rest)
            step = self._step(session, fetches, targets, feeds, handle is not None)
            if step.takes_names and len(step.names) < _MOST_FED_NAMES:
                self._send_names(step, feeds)
            return self._observe(step, do_run, session, handle, targets, fetches, feeds, *rest)

        def observed_run(
            session: Any, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None
        ) -> Any:
            if options is None:
                return run(session, fetches, feed_dict, options, run_metadata)
            return self._with_options(options, lambda: run(session, fetches, feed_dict, options, run_metadata))

        observed_run.__doc__ = run.__doc__
        base._do_run, base.run = observed_do_run, observed_run

        @around(base, "make_callable")
        def make_callable(
            proceed: Any, session: Any, fetches: Any, feed_list: Any = None, *rest: Any, **kw: Any
        ) -> Any:
            function = proceed(session, fetches, feed_list, *rest, **kw)
            if get_ident() in runner_threads:
                return runner_threads[get_ident()](function)
            if feed_list is not None:  # such a callable goes through run()
                return function
            handler = client._FetchHandler(session.graph, fetches, {})
            return self._observed_callable(session, function, handler.fetches(), handler.targets(), [])

        @around(base, "_make_callable_from_options")
        def from_options(proceed: Any, session: Any, options: Any) -> Any:
            lists = (options.fetch, options.target, options.feed)
            elements = [[session.graph.as_graph_element(name) for name in names] for names in lists]
            return self._observed_callable(session, proceed(session, options), *elements)

        @around(base, "close")
        def close(proceed: Any, session: Any) -> None:
            watched = self._by_session.get(session)
            if watched and not watched.closed and not sys.is_finalizing():
                for listener in self.close_listeners:
                    listener(watched)
                watched.closed = True
                watched.steps.clear()
            proceed(session)

    def watch(self, session: Any) -> Watched:
        """Tell the doctor about the session and whatever is new in its graph."""
        with self._lock:
            gauges = self._gauges.setdefault(self._graphs.number(session.graph), Gauges())
            gauges.learn(self._graphs.describe(session.graph))
            if session not in self._by_session:
                watched = self._by_session[session] = Watched(next(self._numbers), session, gauges)
                self._open = [*self.watched(), watched]
                self._channel.send(
                    "session",
                    session=watched.number,
                    graph=self._graphs.number(session.graph),
                    remote=bool(session.sess_str),
                    bounded=bool(getattr(session._config, "operation_timeout_in_ms", 0)),
                )
            return self._by_session[session]

    def watched(self) -> list[Watched]:
        return [watched for watched in self._open if not watched.closed and watched.session() is not None]

    def flights(self) -> list[tuple[WatchedStep, float, bool]]:
        """The runs under way: each one's step, its start, and whether it has a timeout of its own."""
        return list(self.in_flight.values())

    def _observed_callable(self, session: Any, function: Any, fetches: Any, targets: Any, feeds: Any) -> Any:
        def call(*args: Any, **keywords: Any) -> Any:
            step = self._step(session, fetches, targets, feeds)
            options = keywords.get("options", args[0] if args and not feeds else None)
            return self._with_options(options, lambda: self._observe(step, lambda: function(*args, **keywords)))

        return call

    def _with_options(self, options: Any, run: Callable[[], Any]) -> Any:
        if getattr(options, "timeout_in_ms", 0) > 0:
            self._bounded.add(threading.get_ident())
        try:
            return run()
        finally:
            self._bounded.discard(threading.get_ident())

    def _step(
        self, session: Any, fetches: Sequence[Any], targets: Sequence[Any], feeds: Any, partial: bool = False
    ) -> WatchedStep:
        fed = [_tensor(feed) for feed in feeds] if feeds else ()
        site = site_of(sys._getframe(2))
        key = (site, threading.get_ident(), *map(id, fetches), None, *map(id, targets), None, *map(id, fed))
        watched = self._by_session.get(session)
        step = watched.steps.get(key) if watched else None
        if step is not None:
            return step
        watched, thread = self.watch(session), threading.current_thread()
        main = thread is threading.main_thread()
        feeds_queue = not main and any(_enqueues(op) for op in targets)
        if feeds_queue:
            watched.feeders[thread] = site
        takes_names = not fetches and any(tensor.dtype.name == "string" for tensor in fed)
        counts = bool(main or site) and not feeds_queue
        step = watched.steps[key] = WatchedStep(
            next(self._numbers), watched, (fetches, targets, fed), counts, takes_names
        )
        self._channel.send(
            "step",
            wait=True,
            step=step.number,
            session=watched.number,
            site=site,
            thread=thread.name,
            main=main,
            partial=partial,
            fetches=[(tensor.op.name, tensor.value_index) for tensor in fetches],
            targets=[getattr(target, "op", target).name for target in targets],
            feeds=[(tensor.op.name, tensor.value_index) for tensor in fed],
            state=self.state(),
        )
        return step

    def _send_names(self, step: WatchedStep, feeds: Any) -> None:
        for feed, value in feeds.items():
            tensor = _tensor(feed)
            names = as_names(value) if tensor.dtype.name == "string" else None
            if names is not None and tuple(names) not in step.names:
                step.names.add(tuple(names))
                self._channel.send(
                    "names", wait=True, step=step.number, node=tensor.op.name, names=names, cwd=os.getcwd()
                )

    def _observe(self, step: WatchedStep, run: Any, *args: Any) -> Any:
        if self._max_runs is not None and step.counts and next(self._runs) > self._max_runs:
            self._channel.send("limit", wait=True, state=self.state(flush=True))
        ident, start = threading.get_ident(), time.monotonic()
        self.in_flight[ident] = (step, start, ident in self._bounded)
        try:
            result = run(*args)
        except Exception as error:
            step.errors += 1
            looked_into = step.errors <= _FIRST_ERRORS
            state = self.state(threads=True, fills=self._tracing, stuck="Deadline" in type(error).__name__)
            self._channel.send(
                "error", looked_into, step=step.number, start=start, state=state, **describe_error(error)
            )
            raise
        finally:
            self.in_flight.pop(ident, None)
        end = self.last_end = time.monotonic()
        if self._tracing and step.counts and next(self._details) < DETAILED_RUNS:
            values = [preview(value) for value in _flatten(result)][:8]
            fills = step.watched.fills(thorough=True)
            self._channel.send("run", step=step.number, start=start, end=end, values=values, fills=fills)
        else:
            self._channel.note_run((step.number, start, end))
        return result


def _tensor(feed: Any) -> Any:
    return feed.deref() if hasattr(feed, "deref") else feed


def _enqueues(op: Any) -> bool:
    op = getattr(op, "op", op)
    return any(part.type.startswith("QueueEnqueue") for part in (op, *op.control_inputs))


def _flatten(result: Any) -> list[Any]:
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, (list, tuple)):
        return [leaf for item in result for leaf in _flatten(item)]
    return [] if result is None else [result]
