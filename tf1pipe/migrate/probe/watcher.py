"""Run the script under the doctor's probe, have its inputs read at the right moments, and stop it in time."""

from __future__ import annotations

import _thread
import os
import pickle
import random
import threading
import time
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Sequence

from tf1pipe.migrate.messages import JOB_VARIABLE, Job, News, Stopping
from tf1pipe.migrate.probe.pacing import Pace
from tf1pipe.observe.events import Aside, RunLimitReached
from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.hooks import Original, around, internal_module
from tf1pipe.observe.probe.sessions import WatchedStep
from tf1pipe.observe.probe.watcher import Probe
from tf1pipe.revive.launch import run_program
from tf1pipe.revive.loader import after_import
from tf1pipe.revive.program import Program

if TYPE_CHECKING:
    from tf1pipe.migrate.probe.inputs import Inputs

_LOOK_SECONDS = 0.5
_SEED = 0


def child(arguments: Sequence[str]) -> None:
    """The entry point of the script's process, with the arguments of the doctor's."""
    descriptor, _, _, _, *words = arguments
    job: Job = pickle.loads(Path(os.environ.pop(JOB_VARIABLE)).read_bytes())
    watcher = Watcher(Channel(int(descriptor)), job)
    # A script that shuffles its list of files in Python must do so alike in every run.
    random.seed(_SEED)
    after_import("numpy.random", lambda module: module.seed(_SEED))
    try:
        run_program(Program.of(words), watcher.probe.revival)
    except BaseException as error:
        watcher.script_ended(error)
        raise
    watcher.script_ended(None)


class Watcher:
    def __init__(self, channel: Channel, job: Job) -> None:
        self._channel = channel
        self._job = job
        self._pace = Pace(job)
        self._inputs: Inputs | None = None
        self._takes: dict[int, bool] = {}  # whether each step does
        self._lock = threading.RLock()
        # Before the probe's own listeners, which must be the outermost to see who calls them.
        after_import("tensorflow", self._listen_to_runners)
        self.probe = Probe(channel, tracing=False, max_runs=None)
        after_import("tensorflow", self._install)
        self.probe.sessions.run_listeners.append(self._before_run)
        _thread.start_new_thread(self._keep_time, ())

    def _install(self, tensorflow: ModuleType) -> None:
        from tf1pipe.migrate.probe.inputs import Inputs

        self._inputs = Inputs(self._job, self.probe.graphs, self._tell)
        self._inputs.install()

    def _listen_to_runners(self, tensorflow: ModuleType) -> None:
        around(internal_module("training.queue_runner_impl").QueueRunner, "create_threads", self._before_threads)

    def _tell(self, news: News) -> None:
        self._channel.send(Aside(news))

    def _before_threads(self, proceed: Original, *args: object, **keywords: object) -> object:
        """The script's own threads would call its Python functions in the middle of a reading."""
        self._read()
        return proceed(*args, **keywords)

    def _before_run(self, step: WatchedStep) -> None:
        if not step.counts or self._inputs is None:
            return
        with self._lock:
            if step.number not in self._takes:
                ends = [getattr(end, "op", end) for end in (*step.request.fetches, *step.request.targets)]
                self._takes[step.number] = self._inputs.are_taken_by(ends)
                if self._takes[step.number]:
                    self._read()
            if not self._pace.allows_run(self._takes[step.number], self._inputs.all_reached):
                self._stop()

    def script_ended(self, error: BaseException | None) -> None:
        self.probe.script_ended(error)
        with self._lock:
            if not isinstance(error, KeyboardInterrupt):
                self._read_the_rest()

    def _read(self) -> None:
        with self._lock:
            if self._inputs and self._inputs.read_new():
                self._pace.has_read()

    def _read_the_rest(self) -> None:
        """The pipelines that the script has built, and not used."""
        if self._inputs and self._channel.open:  # which it is not in a fork
            self._read()
            self._inputs.describe_graphs()

    def _keep_time(self) -> None:
        """For a script that sleeps, or works, and makes no run."""
        while True:
            time.sleep(_LOOK_SECONDS)
            with self._lock:
                any_built = self._inputs is not None and self._inputs.any_built
                if not self._pace.allows_wait(bool(self.probe.sessions.in_flight), any_built):
                    self._stop()

    def _stop(self) -> None:
        self._read_the_rest()
        self._tell(Stopping(self._pace.takes))
        self._channel.send(RunLimitReached(), self.probe.sessions.state(flush=True), wait=True)
