"""The probe's end of the socket to the doctor: one JSON event a line."""

from __future__ import annotations

import collections
import json
import os
import signal
import threading
import time
from typing import Any


class Channel:
    """Events leave the process at once, so the doctor has them even if TensorFlow crashes."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        # Re-entrant, because the garbage collector can close a session in the middle of a send.
        self._lock = threading.RLock()
        self._runs: collections.deque[tuple[int, float, float]] = collections.deque()
        self._unsent: collections.deque[bytes] = collections.deque()
        self._writing = False
        self.note_run = self._runs.append
        self.open = True
        os.set_inheritable(descriptor, False)
        os.register_at_fork(after_in_child=self._abandon)

    def send(self, kind: str, wait: bool = False, **fields: Any) -> None:
        """With ``wait``, block until the doctor has looked at the files, which the script may delete next."""
        if not self.open:
            self._runs.clear()
            return
        with self._lock:
            wait = wait and not self._writing
            self._queue_runs()
            self._queue({"kind": kind, "time": time.monotonic(), "wait": wait, **fields})
            if self._writing:
                return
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

    def _queue(self, event: dict[str, Any]) -> None:
        self._unsent.append(json.dumps(event).encode() + b"\n")

    def _queue_runs(self) -> None:
        streaks: list[list[Any]] = []
        for _ in range(len(self._runs)):
            step, start, end = self._runs.popleft()
            if streaks and streaks[-1][0] == step:
                streaks[-1][1] += 1
                streaks[-1][3] = end
            else:
                streaks.append([step, 1, start, end])
        if streaks:
            self._queue({"kind": "runs", "time": time.monotonic(), "wait": False, "streaks": streaks})

    def _abandon(self) -> None:
        if self.open:
            self.open = False
            os.close(self._descriptor)
