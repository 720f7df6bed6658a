"""Say what each thread of the process is doing."""

from __future__ import annotations

import gc
import os
import sys
import threading
from types import FrameType
from typing import Dict, Tuple

from tf1pipe.observe.events import Doing, ThreadState
from tf1pipe.observe.probe.runners import Runners
from tf1pipe.observe.probe.sessions import Sessions
from tf1pipe.observe.probe.sites import site_of

_Calls = Dict[Tuple[str, str], FrameType]  # a thread's stack, by the names of file and function
_COORDINATOR_JOIN = ("coordinator.py", "join")
_SHORT_GRACE_SECONDS = 30


def survey(sessions: Sessions, runners: Runners, skip: int | None) -> tuple[ThreadState, ...]:
    named = {thread.ident: thread for thread in threading.enumerate()}
    return tuple(
        _state_of(ident, named.get(ident), stack, sessions, runners)
        for ident, stack in _stacks().items()
        if ident != skip
    )


def _stacks() -> dict[int, list[FrameType]]:
    """Each thread's frames, innermost first.

    Python 3.11 can start a collection while it makes a frame object for another thread. If a destructor then lets that
    thread run, as a session's does, the process deadlocks or crashes.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return {ident: _frames_from(top) for ident, top in sys._current_frames().items()}
    finally:
        if was_enabled:
            gc.enable()


def _frames_from(top: FrameType) -> list[FrameType]:
    frames = []
    frame: FrameType | None = top
    while frame is not None:
        frames.append(frame)
        frame = frame.f_back
    return frames


def _state_of(
    ident: int, thread: threading.Thread | None, stack: list[FrameType], sessions: Sessions, runners: Runners
) -> ThreadState:
    site = site_of(stack[0])
    if thread is None or type(thread).__name__ == "_DummyThread":
        return ThreadState("a TensorFlow worker", Doing.BUSY, site, main=False, daemon=True)
    state = ThreadState(thread.name, Doing.BUSY, site, main=thread is threading.main_thread(), daemon=thread.daemon)
    crew = runners.by_thread.get(ident)
    if ident in sessions.in_flight:
        return state._replace(doing=Doing.FETCH)
    if crew:
        return state._replace(doing=Doing.ENQUEUE, runner=crew.number)
    if ident in sessions.runner_threads:
        return state._replace(doing=Doing.AWAIT_STOP)
    calls = {(os.path.basename(frame.f_code.co_filename), frame.f_code.co_name): frame for frame in stack}
    if ("threading.py", "_shutdown") in calls:
        return state._replace(doing=Doing.EXIT)
    if not state.main and site is None:
        return state._replace(doing=_in_library(thread, calls))
    if _COORDINATOR_JOIN in calls:
        return _in_coordinator_join(state, calls[_COORDINATOR_JOIN])
    return state._replace(doing=_in_script(calls, sessions))


def _in_library(thread: threading.Thread, calls: _Calls) -> Doing:
    looping = isinstance(thread, threading.Timer) or type(thread).__name__ == "LooperThread"
    pooled = ("thread.py", "run") in calls  # an executor's worker, in the middle of a task
    return Doing.BUSY if looping or pooled else Doing.IDLE


def _in_coordinator_join(state: ThreadState, join: FrameType) -> ThreadState:
    stopping = join.f_locals["self"].should_stop()
    gives_up_soon = stopping and join.f_locals["stop_grace_period_secs"] <= _SHORT_GRACE_SECONDS
    return state._replace(doing=Doing.BUSY if gives_up_soon else Doing.JOIN, stop_requested=stopping)


def _in_script(calls: _Calls, sessions: Sessions) -> Doing:
    if ("pool.py", "wait") in calls or ("_base.py", "result") in calls:  # the work may be in another process
        return Doing.BUSY
    join, wait = calls.get(("threading.py", "join")), calls.get(("threading.py", "wait"))
    if join and join.f_locals["timeout"] is None:
        awaited = join.f_locals["self"].ident
        in_tensorflow = awaited in sessions.in_flight or awaited in sessions.runner_threads
        return Doing.JOIN if in_tensorflow else Doing.WAIT
    if wait and wait.f_locals.get("timeout") is None:
        return Doing.WAIT
    return Doing.BUSY
