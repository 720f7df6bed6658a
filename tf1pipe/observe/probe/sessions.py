"""Record each run that the script makes, by whatever door it enters the session."""

from __future__ import annotations

import itertools
import sys
import threading
import time
import weakref
from typing import TYPE_CHECKING, Callable, Hashable, Iterable, Mapping, NamedTuple, Sequence

from tf1pipe.observe import events
from tf1pipe.observe.events import Choice, Fills, Raised, RunUnderWay, Site, State
from tf1pipe.observe.probe import fills
from tf1pipe.observe.probe.attributes import as_names
from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.graphs import Graphs, op_name, ref_of
from tf1pipe.observe.probe.hooks import Original, around, in_order_to_see, internal, internal_module, require
from tf1pipe.observe.probe.previews import previews_of
from tf1pipe.observe.probe.sites import call_of, callers_of
from tf1pipe.observe.probe.steering import Steering

if TYPE_CHECKING:
    import numpy as np
    from tensorflow.compat.v1 import Operation, RunOptions, Session, Tensor
    from tensorflow.core.protobuf.config_pb2 import CallableOptions

Enqueue = Callable[[], object]

DETAILED_RUNS = 200
UNWATCHED = "_tf1pipe_unwatched"  # an attribute of the sessions that are not the script's
_FIRST_ERRORS = 3
_MOST_FED_NAMES = 1000


class WatchedSession:
    """What the probe keeps about one session. It must not keep the session alive."""

    def __init__(self, number: int, session: Session, gauges: fills.Gauges) -> None:
        self.number = number
        self.session = weakref.ref(session)
        self.gauges = gauges
        self.steps: dict[Hashable, WatchedStep] = {}
        self.steering = Steering()
        self.feeders: dict[threading.Thread, Site | None] = {}
        self.closed = False

    def fills(self, thorough: bool) -> Fills:
        session = self.session()
        if session is None or self.closed:
            return {}
        return self.gauges.read(session, thorough)


class _Request(NamedTuple):
    """What a run asks for."""

    fetches: Sequence[Tensor]
    targets: Sequence[Operation]
    fed: Sequence[Tensor]
    choices: tuple[Choice, ...] = ()


class WatchedStep:
    """One set of fetches, from one line, on one thread."""

    def __init__(self, number: int, watched: WatchedSession, request: _Request, counts: bool) -> None:
        self.number = number
        self.watched = watched
        self.request = request  # a step is found by ids, which stay unique only while their objects live
        self.counts = counts  # towards --max-runs and the trace
        self.takes_names = not request.fetches and any(tensor.dtype.name == "string" for tensor in request.fed)
        self.errors = 0
        self.names: set[tuple[str, ...]] = set()


class Sessions:
    def __init__(
        self, channel: Channel, graphs: Graphs, tracing: bool, max_runs: int | None, state: Callable[..., State]
    ) -> None:
        self._channel = channel
        self._graphs = graphs
        self._tracing = tracing
        self._max_runs = max_runs
        self._runs = itertools.count(1)
        self._details = itertools.count()
        self._numbers = itertools.count()
        self._by_session: weakref.WeakKeyDictionary[Session, WatchedSession] = weakref.WeakKeyDictionary()
        self._open: list[WatchedSession] = []
        self._gauges: dict[int, fills.Gauges] = {}
        self._can_measure = False
        self._bounded: set[int] = set()  # the threads whose run has a timeout
        self._lock = threading.RLock()
        # The runs of these threads are not the script's. Each has a wrapper for its enqueue.
        self.runner_threads: dict[int, Callable[[Enqueue], Enqueue]] = {}
        self.in_flight: dict[int, RunUnderWay] = {}  # by thread
        self.last_end = 0.0
        self.state = state
        self.run_listeners: list[Callable[[WatchedStep], None]] = []  # called before each run
        self.close_listeners: list[Callable[[WatchedSession], None]] = []

    def install(self) -> None:
        with in_order_to_see(self._channel, "session runs"):
            self._listen_to_runs(_base_session())
        with in_order_to_see(self._channel, "runs through make_callable, or the errors of queue runners"):
            require(internal_module("client.session"), "_FetchHandler")
            around(_base_session(), "make_callable", self._on_make_callable)
        with in_order_to_see(self._channel, "the runs that Keras makes"):
            around(_base_session(), "_make_callable_from_options", self._on_callable_from_options)
        with in_order_to_see(self._channel, "when a session closes"):
            around(_base_session(), "close", self._on_close)
        with in_order_to_see(self._channel, "how full the queues are"):
            fills.install()
            self._can_measure = True

    def _listen_to_runs(self, base: type[Session]) -> None:
        """These two are on the path of every record, so they go without the extra frame of ``around``."""
        do_run, run = internal(base, "_do_run"), internal(base, "run")

        def observed_do_run(
            session: Session,
            handle: str | None,
            targets: Sequence[Operation],
            fetches: Sequence[Tensor],
            feeds: Mapping[Tensor, np.ndarray],
            *rest: object,
        ) -> object:
            if threading.get_ident() in self.runner_threads or hasattr(session, UNWATCHED):
                return do_run(session, handle, targets, fetches, feeds, *rest)
            step = self._step(session, fetches, targets, feeds, feeds.values(), partial=handle is not None)
            if step.takes_names and len(step.names) < _MOST_FED_NAMES:
                self._send_names(step, feeds)
            return self._observe(step, do_run, session, handle, targets, fetches, feeds, *rest)

        def observed_run(
            session: Session,
            fetches: object,
            feed_dict: object = None,
            options: RunOptions | None = None,
            run_metadata: object = None,
        ) -> object:
            if options is None:
                return run(session, fetches, feed_dict, options, run_metadata)
            return self._with_options(options, lambda: run(session, fetches, feed_dict, options, run_metadata))

        observed_run.__doc__ = run.__doc__
        base._do_run, base.run = observed_do_run, observed_run

    def _on_make_callable(
        self,
        proceed: Original,
        session: Session,
        fetches: object,
        feed_list: object = None,
        *args: object,
        **keywords: object,
    ) -> Original:
        from tensorflow.python.client import session as client

        function = proceed(session, fetches, feed_list, *args, **keywords)
        wrap_enqueue = self.runner_threads.get(threading.get_ident())
        if wrap_enqueue:
            return wrap_enqueue(function)
        if feed_list is not None or hasattr(session, UNWATCHED):  # a callable with feeds goes through run()
            return function
        handler = client._FetchHandler(session.graph, fetches, {})
        return self._observed_callable(session, function, _Request(handler.fetches(), handler.targets(), []))

    def _on_callable_from_options(self, proceed: Original, session: Session, options: CallableOptions) -> Original:
        def elements(names: Iterable[str]) -> list[Tensor | Operation]:
            return [session.graph.as_graph_element(name) for name in names]

        request = _Request(elements(options.fetch), elements(options.target), elements(options.feed))
        return self._observed_callable(session, proceed(session, options), request)

    def _on_close(self, proceed: Original, session: Session) -> None:
        watched = self._by_session.get(session)
        if watched and not watched.closed and not sys.is_finalizing():
            for listener in self.close_listeners:
                listener(watched)
            watched.closed = True
            watched.steps.clear()
        proceed(session)

    def watch(self, session: Session) -> WatchedSession:
        """Tell the doctor about the session and whatever is new in its graph."""
        with self._lock:
            graph = self._graphs.number(session.graph)
            gauges = self._gauges.setdefault(graph, fills.Gauges())
            fresh = self._graphs.describe(session.graph)
            if self._can_measure:
                gauges.learn(fresh)
            if session not in self._by_session:
                watched = self._by_session[session] = WatchedSession(next(self._numbers), session, gauges)
                self._open = [*self.watched(), watched]
                bounded = bool(getattr(session._config, "operation_timeout_in_ms", 0))
                remote, callers = bool(session.sess_str), callers_of(sys._getframe())
                self._channel.send(events.SessionOpened(watched.number, graph, remote, bounded, callers))
            return self._by_session[session]

    def watched(self) -> list[WatchedSession]:
        return [watched for watched in self._open if not watched.closed and watched.session() is not None]

    def runs_under_way(self) -> list[RunUnderWay]:
        return list(self.in_flight.values())

    def _observed_callable(self, session: Session, function: Original, request: _Request) -> Original:
        def call(*args: object, **keywords: object) -> object:
            step = self._step(session, request.fetches, request.targets, request.fed)
            options = keywords.get("options", args[0] if args and not request.fed else None)
            return self._with_options(options, lambda: self._observe(step, lambda: function(*args, **keywords)))

        return call

    def _with_options(self, options: RunOptions | None, run: Callable[[], object]) -> object:
        if getattr(options, "timeout_in_ms", 0) > 0:
            self._bounded.add(threading.get_ident())
        try:
            return run()
        finally:
            self._bounded.discard(threading.get_ident())

    def _step(
        self,
        session: Session,
        fetches: Sequence[Tensor],
        targets: Sequence[Operation],
        feeds: Iterable[Tensor],
        values: Iterable[np.ndarray] | None = None,
        partial: bool = False,
    ) -> WatchedStep:
        """The step that this run belongs to. The doctor hears of a new one before it runs."""
        fed = [_tensor(feed) for feed in feeds] if feeds else []
        watched = self._by_session.get(session) or self.watch(session)
        choices = watched.steering.choices(fed, values, targets) if fed and values else (None,) * len(fed)
        call = call_of(sys._getframe(2))
        key = (call, choices, threading.get_ident(), *map(id, fetches), None, *map(id, targets), None, *map(id, fed))
        step = watched.steps.get(key)
        if step is None:
            watched = self.watch(session)
            step = watched.steps[key] = self._new_step(
                watched, _Request(fetches, targets, fed, choices), *call, partial
            )
        return step

    def _new_step(
        self, watched: WatchedSession, request: _Request, site: Site | None, call: int, partial: bool
    ) -> WatchedStep:
        thread = threading.current_thread()
        main = thread is threading.main_thread()
        feeds_queue = not main and any(_enqueues(op) for op in request.targets)
        if feeds_queue:
            watched.feeders[thread] = site
        by_the_script = main or site is not None
        step = WatchedStep(next(self._numbers), watched, request, counts=by_the_script and not feeds_queue)
        event = events.NewStep(
            step=step.number,
            session=watched.number,
            site=site,
            thread=thread.name,
            main=main,
            partial=partial,
            fetches=[ref_of(tensor) for tensor in request.fetches],
            targets=[op_name(target) for target in request.targets],
            feeds=[ref_of(tensor) for tensor in request.fed],
            choices=request.choices,
            call=call,
        )
        self._channel.send(event, self.state(), wait=True)
        return step

    def _send_names(self, step: WatchedStep, feeds: Mapping[Tensor, np.ndarray]) -> None:
        for feed, value in feeds.items():
            tensor = _tensor(feed)
            names = as_names(value) if tensor.dtype.name == "string" else None
            if names is not None and tuple(names) not in step.names:
                step.names.add(tuple(names))
                self._channel.send(events.NamesFed(step.number, tensor.op.name, names), wait=True)

    def _observe(self, step: WatchedStep, run: Original, *args: object) -> object:
        if self._max_runs is not None and step.counts and next(self._runs) > self._max_runs:
            self._channel.send(events.RunLimitReached(), self.state(flush=True), wait=True)
        for listener in self.run_listeners:
            listener(step)
        ident, start = threading.get_ident(), time.monotonic()
        self.in_flight[ident] = RunUnderWay(step.number, start, ident in self._bounded)
        try:
            result = run(*args)
        except Exception as error:
            self._send_failure(step, start, Raised.of(error))
            raise
        finally:
            self.in_flight.pop(ident, None)
        end = self.last_end = self._graphs.growth.last_runs[ident] = time.monotonic()
        if self._tracing and step.counts and next(self._details) < DETAILED_RUNS:
            sizes = step.watched.fills(thorough=True)
            self._channel.send(events.RanWithValues(step.number, start, end, previews_of(result), sizes))
        else:
            self._channel.note_run(step.number, start, end)
        return result

    def _send_failure(self, step: WatchedStep, start: float, raised: Raised) -> None:
        step.errors += 1
        state = self.state(threads=True, fills=self._tracing, stuck="Deadline" in raised.error)
        self._channel.send(events.RunFailed(step.number, start, raised), state, wait=step.errors <= _FIRST_ERRORS)


def _base_session() -> type[Session]:
    return internal(internal_module("client.session"), "BaseSession")


def _tensor(feed: Tensor) -> Tensor:
    """TensorFlow 2 keys its feeds by references to tensors."""
    return feed.deref() if hasattr(feed, "deref") else feed


def _enqueues(target: Operation | Tensor) -> bool:
    op = getattr(target, "op", target)
    return any(part.type.startswith("QueueEnqueue") for part in (op, *op.control_inputs))
