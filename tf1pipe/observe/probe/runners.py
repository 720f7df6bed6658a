"""Record the life of queue runners: their start, their errors, and whether anything joins them."""

from __future__ import annotations

import itertools
import sys
import threading
import weakref
from typing import Any, Callable

from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.eager import EagerWatch
from tf1pipe.observe.probe.graphs import queue_name
from tf1pipe.observe.probe.patching import around, describe_error
from tf1pipe.observe.probe.sessions import Sessions, Watched
from tf1pipe.observe.probe.sites import Site, site_of
from tf1pipe.revive.project import project_path


class Crew:
    """The threads of one queue runner in one session."""

    def __init__(self, number: int, watched: Watched, runner: Any, coordinator: Any, site: Site) -> None:
        self.number = number
        self.watched = watched
        self.queue = queue_name(runner)
        self.ops = [getattr(op, "op", op).name for op in runner.enqueue_ops]
        self.coordinator = coordinator
        self.site = site
        self.threads: list[threading.Thread] = []
        self.enqueued: list[list[int]] = []
        self.exhausted: list[int] = []  # the threads that met the end of their input
        self.announced = False


class Runners:
    def __init__(self, channel: Channel, sessions: Sessions, eager: EagerWatch) -> None:
        self._channel = channel
        self._sessions = sessions
        self._eager = eager
        self._numbers = itertools.count()
        self._by_runner: dict[tuple[int, int], Crew] = {}
        self._joined: weakref.WeakSet[Any] = weakref.WeakSet()
        self._lock = threading.RLock()
        self.crews: list[Crew] = []
        self.by_thread: dict[int, Crew] = {}

    def install(self) -> None:
        from tensorflow.python.training.coordinator import Coordinator
        from tensorflow.python.training.queue_runner_impl import QueueRunner

        @around(QueueRunner, "create_threads")
        def create_threads(
            proceed: Any, runner: Any, sess: Any, coord: Any = None, daemon: bool = False, start: bool = False
        ) -> Any:
            session = _innermost(sess)
            if session is None or runner._runs_per_session.get(sess):
                return proceed(runner, sess, coord, daemon, start)
            caller = sys._getframe(2)
            crew = Crew(next(self._numbers), self._sessions.watch(session), runner, coord, site_of(caller))
            if _is_direct_start(caller):
                self._eager.started_runners(crew.site)
            self._by_runner[id(runner), id(sess)] = crew
            self.crews.append(crew)
            if start:
                self._announce(crew)
            crew.threads = proceed(runner, sess, coord, daemon, start)
            return crew.threads[:]

        @around(QueueRunner, "_run")
        def run(proceed: Any, runner: Any, sess: Any, *args: Any, **keywords: Any) -> None:
            crew = self._by_runner.get((id(runner), id(sess)))
            ident = threading.get_ident()
            if crew is None:
                return proceed(runner, sess, *args, **keywords)
            self._announce(crew)
            self.by_thread[ident] = crew
            self._sessions.runner_threads[ident] = lambda enqueue: self._counted(crew, runner, enqueue)
            try:
                proceed(runner, sess, *args, **keywords)
            finally:
                del self._sessions.runner_threads[ident], self.by_thread[ident]

        @around(QueueRunner, "_close_on_stop")
        def close_on_stop(proceed: Any, *args: Any, **keywords: Any) -> None:
            self._sessions.runner_threads[threading.get_ident()] = lambda function: function
            try:
                proceed(*args, **keywords)
            finally:
                del self._sessions.runner_threads[threading.get_ident()]

        def join(proceed: Any, joined: Any, *args: Any, **keywords: Any) -> Any:
            self._joined.add(joined)
            return proceed(joined, *args, **keywords)

        around(Coordinator, "join")(join)
        around(threading.Thread, "join")(join)

        @around(Coordinator, "request_stop")
        def request_stop(proceed: Any, coordinator: Any, ex: Any = None) -> None:
            self._thread_failed(ex[1] if isinstance(ex, tuple) else ex)
            proceed(coordinator, ex)

        @around(threading.Thread, "start")
        def start(proceed: Any, thread: Any) -> None:
            body = thread.run

            def reporting() -> None:
                try:
                    body()
                except Exception as error:
                    self._thread_failed(error)
                    raise
                finally:
                    del thread.run

            if "run" not in vars(thread):
                thread.run = reporting
            proceed(thread)

    def _announce(self, crew: Crew) -> None:
        with self._lock:
            if not crew.announced:
                crew.announced = True
                self._channel.send(
                    "runner",
                    wait=True,
                    runner=crew.number,
                    session=crew.watched.number,
                    queue=crew.queue,
                    ops=crew.ops,
                    site=crew.site,
                    thread=threading.current_thread().name,
                    state=self._sessions.state(),
                )

    def _counted(self, crew: Crew, runner: Any, enqueue: Callable[[], Any]) -> Callable[[], Any]:
        done = [0]
        crew.enqueued.append(done)

        def counted() -> None:
            try:
                enqueue()
            except runner.queue_closed_exception_types:
                crew.exhausted.append(threading.get_ident())
                raise
            except Exception as error:
                if not crew.watched.closed and not (crew.coordinator and crew.coordinator.should_stop()):
                    state = self._sessions.state()
                    self._channel.send("runner_error", True, runner=crew.number, state=state, **describe_error(error))
                raise
            done[0] += 1

        return counted

    def _thread_failed(self, error: Any) -> None:
        thread = threading.current_thread()
        if not isinstance(error, Exception) or thread is threading.main_thread():
            return
        if not any(thread in crew.threads for crew in self.crews) and thread.ident not in self.by_thread:
            self._channel.send("thread_error", thread=thread.name, site=site_in(error), **describe_error(error))

    def closing(self, watched: Watched) -> None:
        """Say which of a session's threads nothing has waited for."""
        left = []
        for crew in [crew for crew in self.crews if crew.watched is watched and crew.announced]:
            joined = crew.coordinator is not None and crew.coordinator in self._joined
            joined = joined or all(thread in self._joined for thread in crew.threads)
            working = len(crew.exhausted) < len(crew.ops) and any(thread.is_alive() for thread in crew.threads)
            # With a coordinator, whether the threads are still alive is a race, and the advice is the same.
            if not joined and (crew.coordinator is not None or working):
                left.append({"queue": crew.queue, "site": crew.site})
        for thread, site in list(watched.feeders.items()):
            if thread.is_alive() and thread not in self._joined and thread is not threading.current_thread():
                left.append({"thread": thread.name, "site": site})
        self._channel.send("close", session=watched.number, left=left, state=self._sessions.state())
        self.crews = [crew for crew in self.crews if crew.watched is not watched]
        self._by_runner = {key: crew for key, crew in self._by_runner.items() if crew.watched is not watched}


def site_in(error: BaseException) -> Site:
    """The innermost line of the user's code in an exception's traceback."""
    site, trace = None, error.__traceback__
    while trace is not None:
        path = project_path(trace.tb_frame.f_code.co_filename)
        site = (path, trace.tb_lineno) if path else site
        trace = trace.tb_next
    return site


def _innermost(session: Any) -> Any:
    """The real session inside the layers of a ``MonitoredSession``."""
    while session is not None and not hasattr(session, "_do_run"):
        session = getattr(session, "_sess", None)
    return session


def _is_direct_start(frame: Any) -> bool:
    if frame.f_code.co_name != "start_queue_runners":
        return False
    while frame is not None and frame.f_code.co_name in ("start_queue_runners", "new_func"):
        frame = frame.f_back
    return frame is not None and bool(project_path(frame.f_code.co_filename))
