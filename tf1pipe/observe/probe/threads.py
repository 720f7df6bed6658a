"""Say what each thread of the process is doing."""

from __future__ import annotations

import os
import sys
import threading
from types import FrameType
from typing import Any

from tf1pipe.observe.probe.runners import Runners
from tf1pipe.observe.probe.sessions import Sessions
from tf1pipe.observe.probe.sites import site_of

_SHORT_GRACE_SECONDS = 30


def survey(sessions: Sessions, runners: Runners, skip: int | None) -> list[dict[str, Any]]:
    """Each thread's ``doing``: fetch, enqueue, await-stop, join, exit, wait, busy, or idle for a library's."""
    named = {thread.ident: thread for thread in threading.enumerate()}
    found = []
    for ident, frame in sys._current_frames().items():
        if ident == skip:
            continue
        thread = named.get(ident)
        entry: dict[str, Any] = {"site": site_of(frame), "main": thread is threading.main_thread()}
        entry["daemon"] = thread is None or thread.daemon
        flight, crew = sessions.in_flight.get(ident), runners.by_thread.get(ident)
        if thread is None or type(thread).__name__ == "_DummyThread":
            entry.update(name="a TensorFlow worker", doing="busy")
        elif flight:
            entry.update(name=thread.name, doing="fetch", step=flight[0].number)
        elif crew:
            entry.update(name=thread.name, doing="enqueue", runner=crew.number)
        elif ident in sessions.runner_threads:
            entry.update(name=thread.name, doing="await-stop")
        else:
            matters = entry["main"] or entry["site"] is not None
            entry.update(name=thread.name, **_read_stack(frame, thread, matters, sessions))
        found.append(entry)
    return found


def _read_stack(top: FrameType, thread: threading.Thread, matters: bool, sessions: Sessions) -> dict[str, Any]:
    calls = {}
    frame: FrameType | None = top
    while frame is not None:
        calls[os.path.basename(frame.f_code.co_filename), frame.f_code.co_name] = frame
        frame = frame.f_back
    if ("threading.py", "_shutdown") in calls:
        return {"doing": "exit"}
    if not matters:
        looping = isinstance(thread, threading.Timer) or type(thread).__name__ == "LooperThread"
        pooled = ("thread.py", "run") in calls  # an executor's worker, in the middle of a task
        return {"doing": "busy" if looping or pooled else "idle"}
    if ("coordinator.py", "join") in calls:
        arguments = calls["coordinator.py", "join"].f_locals
        stopping = arguments["self"].should_stop()
        gives_up = stopping and arguments["stop_grace_period_secs"] <= _SHORT_GRACE_SECONDS
        return {"doing": "busy" if gives_up else "join", "stop_requested": stopping}
    if ("pool.py", "wait") in calls or ("_base.py", "result") in calls:  # the work may be in another process
        return {"doing": "busy"}
    join, wait = calls.get(("threading.py", "join")), calls.get(("threading.py", "wait"))
    if join and join.f_locals["timeout"] is None:
        awaited = join.f_locals["self"].ident
        return {"doing": "join" if awaited in sessions.in_flight or awaited in sessions.runner_threads else "wait"}
    return {"doing": "wait" if wait and wait.f_locals.get("timeout") is None else "busy"}
