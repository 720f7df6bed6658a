"""The probe as a whole: install its listeners, and report the process's state several times a second."""

from __future__ import annotations

import _thread
import atexit
import contextlib
import os
import sys
import threading
import time
from typing import Any, Callable, Sequence

from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.eager import EagerWatch
from tf1pipe.observe.probe.feeding import Feeding
from tf1pipe.observe.probe.graphs import Graphs
from tf1pipe.observe.probe.patching import describe_error
from tf1pipe.observe.probe.record_io import RecordFiles
from tf1pipe.observe.probe.runners import Runners, site_in
from tf1pipe.observe.probe.sessions import Sessions
from tf1pipe.observe.probe.threads import survey
from tf1pipe.revive.after_import import after_import
from tf1pipe.revive.launch import run_script
from tf1pipe.revive.old_tensorflow import Revival

_BEAT_SECONDS = 0.1
_QUIET_SECONDS = 0.3
_LONG_WAIT_SECONDS = 1.0


def observe(argv: Sequence[str], descriptor: int, tracing: bool, max_runs: int, advise: Callable[[str], None]) -> None:
    """Run the script with the probe installed."""
    probe = Probe(Channel(descriptor), tracing, max_runs or None)
    try:
        run_script(argv, probe.revival, advise)
    except BaseException as error:
        probe.script_ended(error)
        raise
    probe.script_ended(None)


class Probe:
    def __init__(self, channel: Channel, tracing: bool, max_runs: int | None) -> None:
        self.revival = Revival()
        self._channel = channel
        self._tracing = tracing
        self._eager = EagerWatch(channel, self.revival)
        self._graphs = Graphs(channel, self._eager.built)
        self._sessions = Sessions(channel, self._graphs, tracing, max_runs, self._state)
        self._runners = Runners(channel, self._sessions, self._eager)
        self._sessions.close_listeners.append(self._runners.closing)
        self._files = RecordFiles(channel, self._sessions)
        self._feeding = Feeding()
        self._beating = threading.Lock()
        self._heart: int | None = None
        self._is_idle = False
        atexit.register(self._exiting)
        after_import("tensorflow", self._install)
        # A raw thread, so that the script does not find it in threading.enumerate().
        self._heart = _thread.start_new_thread(self._beat, ())

    def _install(self, tensorflow: Any) -> None:
        self._eager.install(tensorflow)
        self._graphs.install()
        self._sessions.install()
        self._runners.install()
        self._files.install(tensorflow)

    def script_ended(self, error: BaseException | None) -> None:
        if error is None or isinstance(error, SystemExit):
            self._channel.send("end", state=self._state())
            return
        context = sys.modules.get("tensorflow.python.eager.context")
        eager = context is not None and context.executing_eagerly()
        self._channel.send("failure", site=site_in(error), eager=eager, state=self._state(), **describe_error(error))

    def _exiting(self) -> None:
        if not self._channel.open:
            return
        # The lock is kept: a thread inside TensorFlow while Python shuts down aborts the process.
        self._beating.acquire(timeout=5)
        for watched in self._sessions.watched():
            self._runners.closing(watched)
        self._channel.send("exit", state=self._state())

    def _state(
        self, threads: bool = False, fills: bool = False, stuck: bool = False, flush: bool = False
    ) -> dict[str, Any]:
        if flush:
            _flush_output()
        state: dict[str, Any] = {
            "cwd": _working_folder(),
            "writers": list(self._files.unclosed.values()),
            "enqueued": [(crew.number, sum(done[0] for done in crew.enqueued)) for crew in self._runners.crews],
            "half_migrated": self.revival.uses_compat and not self.revival.needs_v1_names,
        }
        if threads:
            state["threads"] = survey(self._sessions, self._runners, self._heart)
            state["may_feed"] = self._feeding.is_possible() if self._is_idle else True
        if fills or stuck:
            waits = [time.monotonic() - start for _, start, _ in self._sessions.flights()]
            thorough = stuck or (max(waits, default=0) > _LONG_WAIT_SECONDS and self._is_idle)
            state["fills"] = [(watched.number, watched.fills(thorough)) for watched in self._sessions.watched()]
        return state

    def _beat(self) -> None:
        cpu = 0.0
        while True:
            time.sleep(_BEAT_SECONDS)
            with self._beating:
                now = time.monotonic()
                cpu, before = time.process_time() - time.thread_time(), cpu
                self._is_idle = cpu - before < _BEAT_SECONDS / 20
                flights = [(step.number, start, bounded) for step, start, bounded in self._sessions.flights()]
                waiting = any(now - start > _QUIET_SECONDS for _, start, _ in flights)
                quiet = waiting or now - self._sessions.last_end > _QUIET_SECONDS
                stuck = quiet and self._is_idle
                state = self._state(threads=quiet, fills=stuck or waiting or self._tracing, flush=waiting or stuck)
                self._channel.send("beat", cpu=cpu, flights=flights, state=state)


def _flush_output() -> None:
    """The doctor may be about to kill this process, and what the script has printed should not go with it."""
    for stream in (sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(OSError, ValueError, AttributeError, RuntimeError):
            stream.flush()  # type: ignore[union-attr]


def _working_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:
        return None
