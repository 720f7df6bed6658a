"""Start a script under the probe, in a process group of its own, and listen to it."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import socket
import subprocess
import time
from typing import Mapping, NamedTuple

from tf1pipe.observe.events import Message
from tf1pipe.observe.wire import Decoder
from tf1pipe.revive.program import Program, command_line


class Launch(NamedTuple):
    """How the script's process starts."""

    probe: str = "tf1pipe.observe.probe.watcher"  # the module whose ``child`` it calls
    stdout: int | None = None  # a descriptor, or None for ours
    environment: Mapping[str, str] | None = None


class ObservedScript:
    """The doctor's end of a running script. With ``tracing``, the first runs are reported with their values."""

    def __init__(
        self, program: Program, tracing: bool, max_runs: int | None, showing: bool = False, launch: Launch | None = None
    ) -> None:
        launch = launch or Launch()
        self.path = program.path()
        self._decoder = Decoder()
        self._socket, theirs = socket.socketpair()
        with theirs:
            numbers = [theirs.fileno(), int(tracing), int(showing), max_runs or 0]
            arguments = [*map(str, numbers), *program.words()]
            self._process = subprocess.Popen(
                command_line(launch.probe, arguments),
                stdout=launch.stdout,
                env=launch.environment,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def receive(self, seconds: float) -> list[Message]:
        """The messages that have come, after waiting up to ``seconds`` for the first."""
        while select.select([self._socket], [], [], seconds)[0]:
            try:
                data = self._socket.recv(1 << 20)
            except ConnectionError:
                data = b""
            if not data:  # a closed socket is always ready, so select() no longer paces the caller
                time.sleep(seconds / 5)
                break
            messages = self._decoder.feed(data)
            if messages:
                return messages
        return []

    def resume(self) -> None:
        """Answer a message that waits."""
        with contextlib.suppress(ConnectionError):
            self._socket.sendall(b".")

    def status(self) -> int | None:
        """None while the script runs, and negative if a signal ended it."""
        return self._process.poll()

    def send_signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def kill(self) -> int:
        """End the script and whatever it has left running, and return its status."""
        self.send_signal(signal.SIGKILL)
        status = self._process.wait()
        self._socket.close()
        return status
