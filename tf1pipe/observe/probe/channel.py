"""The probe's end of the socket to the doctor."""

from __future__ import annotations

import collections
import itertools
import os
import signal
import threading
import time

from tf1pipe.observe import wire
from tf1pipe.observe.events import Aside, Event, Message, Ran, State, Streak


class Channel:
    """Events leave the process at once, so the doctor has them even if TensorFlow crashes."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        # Re-entrant, because the garbage collector can close a session in the middle of a send.
        self._lock = threading.RLock()
        self._runs: collections.deque[Streak] = collections.deque()
        self._unsent: collections.deque[bytes] = collections.deque()
        self._writing = False
        self.open = True
        os.set_inheritable(descriptor, False)
        os.register_at_fork(after_in_child=self._abandon)

    def note_run(self, step: int, start: float, end: float) -> None:
        """A plain run is too frequent to be sent alone, so it goes ahead of the next event."""
        self._runs.append(Streak(step, 1, start, end))

    def send(self, event: Event | Aside, state: State | None = None, wait: bool = False) -> None:
        """With ``wait``, block until the doctor has looked at the files, which the script may delete next."""
        if not self.open:
            self._runs.clear()
            return
        with self._lock:
            interrupts_a_send = self._writing
            self._queue_runs()
            self._queue(Message(event, time.monotonic(), state, waits=wait and not interrupts_a_send))
            if not interrupts_a_send:
                self._write(wait)

    def _queue(self, message: Message) -> None:
        self._unsent.append(wire.encode(message))

    def _queue_runs(self) -> None:
        runs = [self._runs.popleft() for _ in range(len(self._runs))]
        streaks = []
        for step, group in itertools.groupby(runs, lambda run: run.step):
            alike = list(group)
            streaks.append(Streak(step, len(alike), alike[0].start, alike[-1].end))
        if streaks:
            self._queue(Message(Ran(streaks), time.monotonic()))

    def _write(self, wait: bool) -> None:
        self._writing = True
        try:
            while self._unsent:
                data = self._unsent.popleft()
                while data:
                    data = data[os.write(self._descriptor, data) :]
            if wait and not os.read(self._descriptor, 1):
                raise ConnectionError
        except ConnectionError:
            # The doctor was killed outright, and nothing else knows of this process group.
            os.killpg(0, signal.SIGKILL)
        finally:
            self._writing = False

    def _abandon(self) -> None:
        if self.open:
            self.open = False
            os.close(self._descriptor)
