"""Run the script in a process group of its own, follow its events, and end it when it must end."""

from __future__ import annotations

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import time
from typing import Any, Callable, Iterator, NamedTuple

from tf1pipe.doctor.diagnose import diagnose
from tf1pipe.doctor.examine import Examiner
from tf1pipe.doctor.findings import Finding
from tf1pipe.doctor.history import History, Runner, Step
from tf1pipe.doctor.rules import hangs

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2.0  # for the script's own handler of Ctrl-C
_SILENCE_SECONDS = 10.0

# Starts the script as a group leader, given the descriptor for its events. The result has pid, poll() and wait().
Spawn = Callable[[int], Any]


class Outcome(NamedTuple):
    ending: str  # finished, failed, crashed, hung, limited or interrupted
    status: int  # the script's, negative for a signal; for an interruption, the signal that the doctor got
    findings: list[Finding]
    examiner: Examiner

    @property
    def is_failure(self) -> bool:
        return self.ending in ("failed", "crashed", "hung") or any(one.severity == "error" for one in self.findings)


def start_process(command: list[str], descriptor: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command, pass_fds=[descriptor], start_new_session=True)


def supervise(script: str, spawn: Spawn, timeout: float) -> Outcome:
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            process = spawn(theirs.fileno())
        watch = _Watch(ours, process, Examiner(History(os.path.abspath(script))), timeout)
        with _catching_signals(watch.interrupt):
            try:
                ending = watch.follow()
            finally:
                # Also after a normal end, for whatever the script started and left running.
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                status = process.wait()
    history = watch.examiner.history
    if ending == "crashed":
        users: list[Step | Runner] = [*history.steps.values(), *history.runners.values()]
        for user in users if not history.exited else ():
            with watch.examiner.attempting():
                watch.examiner.search(user)
    if ending == "interrupted":
        history.fatal = None
    # Threads left inside TensorFlow can crash or hang Python as it shuts down, after the script has had its turn.
    ran_to_its_end = ending in ("finished", "failed") or (history.exited and ending != "interrupted")
    stop = None if ran_to_its_end else watch.reasons
    return Outcome(ending, watch.signal or status, diagnose(watch.examiner, stop), watch.examiner)


@contextlib.contextmanager
def _catching_signals(handler: Callable[[int, Any], None]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = {
        number: signal.signal(number, handler) for number in numbers if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


class _Watch:
    def __init__(self, channel: socket.socket, process: Any, examiner: Examiner, timeout: float) -> None:
        self.examiner = examiner
        self.reasons: list[Finding] = []
        self.signal = 0
        self._channel, self._process, self._timeout = channel, process, timeout
        self._history = examiner.history
        self._unread = b""
        self._last_heard = self._waiting_since = self._interrupted = time.monotonic()

    def interrupt(self, number: int, frame: Any) -> None:
        if not self.signal:
            self.signal, self._interrupted = number, time.monotonic()
            self.reasons = self._explain_flight(hangs.PATIENCE_SECONDS)
            self.examiner.hurry()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)

    def follow(self) -> str:
        while True:
            status = self._process.poll()
            heard = False
            for event in self._receive(0 if status is not None else _POLL_SECONDS):
                heard = True
                ending = self._handle(event)
                self._last_heard = time.monotonic()
                if ending and status is None:
                    return "interrupted" if self.signal else ending
            if self.signal and (status is not None or time.monotonic() - self._interrupted > _GRACE_SECONDS):
                return "interrupted"
            if status is not None and not heard:
                return "finished" if status == 0 else "crashed" if status < 0 else "failed"
            # The probe falls silent when native code holds the interpreter's lock, and once Python is shutting down.
            silent = time.monotonic() - self._last_heard > max(self._timeout, _SILENCE_SECONDS)
            if silent and (self._history.flights or self._history.exited):
                self._history.now = time.monotonic()
                self.reasons = self._explain_flight(0)
                return "hung"

    def _explain_flight(self, seconds: float) -> list[Finding]:
        history = self._history
        for step, start, _ in history.flights:
            if step.main and history.now - start >= seconds:
                return hangs.explain_wait(history, step, history.now - start, self.examiner.findings)
        return []

    def _receive(self, seconds: float) -> list[dict[str, Any]]:
        while select.select([self._channel], [], [], seconds)[0]:
            try:
                data = self._channel.recv(1 << 20)
            except ConnectionError:
                data = b""
            if not data:
                time.sleep(seconds / 5)
                break
            self._unread += data
            if b"\n" in data:
                *lines, self._unread = self._unread.split(b"\n")
                return [json.loads(line) for line in lines]
        return []

    def _handle(self, event: dict[str, Any]) -> str | None:
        history = self._history
        history.add(event)
        if history.limited:
            return "limited"
        if event["wait"]:
            with self.examiner.attempting():
                self.examiner.on_event(event)
            with contextlib.suppress(ConnectionError):
                self._channel.sendall(b".")
        if event["kind"] != "beat" or self.signal:
            return None
        if not any(thread["main"] and thread["doing"] in ("join", "exit", "wait") for thread in history.threads):
            self._waiting_since = history.now
        reasons = hangs.must_stop(history, self.examiner.findings, self._timeout, self._waiting_since)
        if reasons is None:
            return None
        self.reasons = reasons
        return "hung"
