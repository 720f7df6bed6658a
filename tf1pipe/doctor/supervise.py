"""Follow a script's events as it runs, and end it when it must end."""

from __future__ import annotations

import contextlib
import enum
import signal
import time
from typing import Callable, Iterator, NamedTuple

from tf1pipe.doctor.diagnose import diagnose
from tf1pipe.doctor.examine import Examiner
from tf1pipe.doctor.findings import Finding
from tf1pipe.doctor.history import History, Runner, Step
from tf1pipe.doctor.rules import hangs, waits
from tf1pipe.observe.events import Aside, Doing, Heartbeat, Message
from tf1pipe.observe.process import ObservedScript

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2.0  # for the script's own handler of Ctrl-C
_SILENCE_SECONDS = 10.0


class Ending(enum.Enum):
    FINISHED = enum.auto()
    FAILED = enum.auto()
    CRASHED = enum.auto()
    HUNG = enum.auto()
    LIMITED = enum.auto()
    INTERRUPTED = enum.auto()


class Outcome(NamedTuple):
    ending: Ending
    status: int  # the script's, negative for a signal; for an interruption, the signal that the doctor got
    findings: list[Finding]
    examiner: Examiner

    @property
    def is_failure(self) -> bool:
        if self.ending in (Ending.FAILED, Ending.CRASHED, Ending.HUNG):
            return True
        return any(finding.severity == "error" for finding in self.findings)


def supervise(script: ObservedScript, timeout: float) -> Outcome:
    history = History(script.path)
    examiner = Examiner(history)
    watch = _Watch(script, examiner, timeout)
    with _catching_signals(watch.interrupt):
        try:
            ending = watch.follow()
        finally:
            status = script.kill()
    if ending is Ending.CRASHED and not history.exited:
        _search_everything(examiner)
    if ending is Ending.INTERRUPTED:
        history.fatal = None
        return Outcome(ending, watch.signal, diagnose(examiner, watch.reasons), examiner)
    # Threads left inside TensorFlow can crash or hang Python as it shuts down, after the script has had its turn.
    ran_to_its_end = ending in (Ending.FINISHED, Ending.FAILED) or history.exited
    return Outcome(ending, status, diagnose(examiner, None if ran_to_its_end else watch.reasons), examiner)


def _search_everything(examiner: Examiner) -> None:
    """A crash does not say which run met a bad record."""
    users: list[Step | Runner] = [*examiner.history.steps.values(), *examiner.history.runners.values()]
    for user in users:
        with examiner.attempting():
            examiner.search(user)


@contextlib.contextmanager
def _catching_signals(handler: Callable[[int, object], None]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = {
        number: signal.signal(number, handler) for number in numbers if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


def _ending_of(status: int) -> Ending:
    if status == 0:
        return Ending.FINISHED
    return Ending.CRASHED if status < 0 else Ending.FAILED


class _Watch:
    def __init__(self, script: ObservedScript, examiner: Examiner, timeout: float) -> None:
        self.reasons: list[Finding] = []  # for stopping the script
        self.signal = 0
        self._script = script
        self._examiner = examiner
        self._history = examiner.history
        self._timeout = timeout
        self._last_heard = self._waiting_since = self._interrupted = time.monotonic()

    def interrupt(self, number: int, frame: object) -> None:
        if not self.signal:
            self.signal, self._interrupted = number, time.monotonic()
            self.reasons = self._explain_flight(hangs.PATIENCE_SECONDS)
            self._examiner.hurry()
            self._script.send_signal(number)

    def follow(self) -> Ending:
        while True:
            status = self._script.status()
            running = status is None
            messages = self._script.receive(_POLL_SECONDS if running else 0)
            for message in messages:
                ending = self._handle(message)
                self._last_heard = time.monotonic()
                if ending and running:
                    return Ending.INTERRUPTED if self.signal else ending
            if self.signal and (not running or time.monotonic() - self._interrupted > _GRACE_SECONDS):
                return Ending.INTERRUPTED
            if status is not None and not messages:
                return _ending_of(status)
            if self._has_fallen_silent():
                self._history.now = time.monotonic()
                self.reasons = self._explain_flight(0)
                return Ending.HUNG

    def _has_fallen_silent(self) -> bool:
        """The probe falls silent when native code holds the interpreter's lock, and once Python is shutting down."""
        if not self._history.flights and not self._history.exited:
            return False
        return time.monotonic() - self._last_heard > max(self._timeout, _SILENCE_SECONDS)

    def _explain_flight(self, seconds: float) -> list[Finding]:
        history = self._history
        for flight in history.flights:
            waited = history.now - flight.start
            if flight.step.main and waited >= seconds:
                return waits.explain_wait(history, flight.step, waited, self._examiner.findings)
        return []

    def _handle(self, message: Message) -> Ending | None:
        self._history.add(message)
        if self._history.limited:
            return Ending.LIMITED
        if message.waits and not isinstance(message.event, Aside):
            with self._examiner.attempting():
                self._examiner.on_event(message.event)
            self._script.resume()
        if isinstance(message.event, Heartbeat) and not self.signal and self._hangs():
            return Ending.HUNG
        return None

    def _hangs(self) -> bool:
        history = self._history
        if not any(thread.main and thread.doing in (Doing.JOIN, Doing.EXIT, Doing.WAIT) for thread in history.threads):
            self._waiting_since = history.now
        reasons = hangs.must_stop(history, self._examiner.findings, self._timeout, self._waiting_since)
        if reasons is None:
            return False
        self.reasons = reasons
        return True
