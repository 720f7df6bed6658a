"""The probe as a whole: install its listeners, and report the process's state several times a second."""

from __future__ import annotations

import _thread
import atexit
import contextlib
import os
import sys
import threading
import time
from types import ModuleType
from typing import Sequence

from tf1pipe.observe.events import Heartbeat, ProcessExiting, Raised, ScriptEnded, ScriptFailed, State
from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.eager import EagerWatch
from tf1pipe.observe.probe.feeding import Feeding
from tf1pipe.observe.probe.graphs import Graphs
from tf1pipe.observe.probe.record_io import RecordFiles
from tf1pipe.observe.probe.runners import Runners
from tf1pipe.observe.probe.sessions import Sessions
from tf1pipe.observe.probe.showing import Showing
from tf1pipe.observe.probe.sites import frames_in, site_in
from tf1pipe.observe.probe.tensors import Tensors
from tf1pipe.observe.probe.threads import survey
from tf1pipe.revive.launch import run_program
from tf1pipe.revive.loader import after_import
from tf1pipe.revive.old_tensorflow import Revival
from tf1pipe.revive.program import Program

_BEAT_SECONDS = 0.1
_QUIET_SECONDS = 0.3
_LONG_WAIT_SECONDS = 1.0


def child(arguments: Sequence[str]) -> None:
    """The entry point of the script's process, as ``observe.process`` starts it."""
    descriptor, tracing, showing, max_runs, *words = arguments
    probe = Probe(Channel(int(descriptor)), tracing == "1", int(max_runs) or None, showing == "1")
    try:
        run_program(Program.of(words), probe.revival)
    except BaseException as error:
        probe.script_ended(error)
        raise
    probe.script_ended(None)


class Probe:
    def __init__(self, channel: Channel, tracing: bool, max_runs: int | None, showing: bool = False) -> None:
        self.revival = Revival()
        self._channel = channel
        self._tracing = tracing
        self._eager = EagerWatch(channel, self.revival)
        self.graphs = Graphs(channel, self._eager.built)
        self.sessions = Sessions(channel, self.graphs, tracing, max_runs, self._state)
        self._showing = Showing(channel, self.sessions.in_flight) if showing else None
        self._files = RecordFiles(channel, self._state)
        self._runners = Runners(channel, self.sessions, self._eager, self._files)
        self.sessions.close_listeners.append(self._runners.closing)
        self._tensors = Tensors(channel, self.graphs, lambda: self.sessions.last_end)
        self._feeding = Feeding()
        self._beating = threading.Lock()
        self._heart: int | None = None
        self._is_idle = False
        atexit.register(self._exiting)
        after_import("tensorflow", self._install)
        # A raw thread, so that the script does not find it in threading.enumerate().
        self._heart = _thread.start_new_thread(self._beat, ())

    def _install(self, tensorflow: ModuleType) -> None:
        self._eager.install(tensorflow)
        self.graphs.install()
        if self._showing:
            self._showing.install()
        self.sessions.install()
        self._runners.install()
        self._tensors.install()
        self._files.install(tensorflow)

    def script_ended(self, error: BaseException | None) -> None:
        if error is None or isinstance(error, SystemExit):
            self._channel.send(ScriptEnded(), self._state())
            return
        context = sys.modules.get("tensorflow.python.eager.context")
        eager = context is not None and bool(context.executing_eagerly())
        self.graphs.describe_the_rest()
        self._tensors.script_failed(error)
        self._channel.send(ScriptFailed(site_in(error), Raised.of(error), eager, frames_in(error)), self._state())

    def _exiting(self) -> None:
        if not self._channel.open:
            return
        # The lock is kept: a thread inside TensorFlow while Python shuts down aborts the process.
        self._beating.acquire(timeout=5)
        for watched in self.sessions.watched():
            self._runners.closing(watched)
        self._runners.report_lost_errors()
        self._channel.send(ProcessExiting(), self._state())

    def _state(self, threads: bool = False, fills: bool = False, stuck: bool = False, flush: bool = False) -> State:
        if flush:
            _flush_output()
        half_migrated = self.revival.uses_compat and not self.revival.needs_v1_names
        state = State(_working_folder(), self._files.open_writers(), half_migrated)
        if threads:
            state = state._replace(threads=survey(self.sessions, self._runners, self._heart))
            if self._is_idle:
                state = state._replace(may_feed=self._feeding.is_possible())
        if fills or stuck:
            seems_stuck = self._is_idle and self._longest_wait() > _LONG_WAIT_SECONDS
            sessions = self.sessions.watched()
            state = state._replace(fills={one.number: one.fills(thorough=stuck or seems_stuck) for one in sessions})
        return state

    def _longest_wait(self) -> float:
        return max((time.monotonic() - run.start for run in self.sessions.runs_under_way()), default=0.0)

    def _beat(self) -> None:
        cpu = 0.0
        while True:
            # What the process uses while this thread sleeps is the script's. Not every platform can time one thread.
            before = time.process_time()
            time.sleep(_BEAT_SECONDS)
            used = time.process_time() - before
            cpu += used
            with self._beating:
                now = time.monotonic()
                self._is_idle = used < _BEAT_SECONDS / 20
                runs = self.sessions.runs_under_way()
                waiting = any(now - run.start > _QUIET_SECONDS for run in runs)
                quiet = waiting or now - self.sessions.last_end > _QUIET_SECONDS
                stuck = quiet and self._is_idle
                state = self._state(threads=quiet, fills=stuck or waiting or self._tracing, flush=waiting or stuck)
                self._channel.send(Heartbeat(cpu, runs), state)


def _flush_output() -> None:
    """The doctor may be about to kill this process, and what the script has printed should not go with it."""
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream is not None:
            with contextlib.suppress(OSError, ValueError, RuntimeError):  # closed, or in use on this thread
                stream.flush()


def _working_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:
        return None
