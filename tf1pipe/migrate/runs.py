"""Run the script once under observation, and gather what its process tells of its inputs."""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
import tempfile
from typing import Mapping

from tf1pipe.doctor.findings import Finding
from tf1pipe.doctor.history import History
from tf1pipe.doctor.repair.advice import with_own_names
from tf1pipe.doctor.supervise import Outcome, supervise
from tf1pipe.migrate.messages import JOB_VARIABLE, Found, Job, NotRead, Read, Stopping
from tf1pipe.migrate.proving.uses import Uses, uses_in
from tf1pipe.observe.events import Aside, Message
from tf1pipe.observe.process import Launch, ObservedScript
from tf1pipe.revive import overlay
from tf1pipe.revive.program import Program


class Run:
    """One that is over."""

    def __init__(self, outcome: Outcome, news: list[object]) -> None:
        self.outcome = outcome
        self.found = sorted((one for one in news if isinstance(one, Found)), key=lambda found: found.number)
        self.read = {one.number: one for one in news if isinstance(one, Read)}
        self.not_read = {one.number: one for one in news if isinstance(one, NotRead)}
        self.takes = next((one.takes for one in news if isinstance(one, Stopping)), None)  # if it was stopped
        graphs = {read.graph for read in self.read.values()}
        self.uses: dict[int, Uses] = {graph: uses_in(self.history, graph) for graph in graphs}

    @property
    def history(self) -> History:
        return self.outcome.examiner.history

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.outcome.findings if finding.severity == "error"]

    def has_taken_from(self, read: Read) -> bool:
        steps = [step for step in self.history.steps.values() if step.runs and step.graph.number == read.graph]
        return any(tap.name == read.tap for step in steps for tap in step.taps)


class Runner:
    """``stdout`` is the descriptor that the script prints to, or None for ours."""

    def __init__(self, program: Program, stdout: int | None) -> None:
        self.program = program
        self._stdout = stdout
        self._input_start = os.lseek(0, 0, os.SEEK_CUR) if sys.stdin and sys.stdin.seekable() else None

    def run(self, job: Job, contents: Mapping[str, bytes]) -> Run:
        """With these contents in the place of the source files."""
        if self._input_start is not None:
            os.lseek(0, self._input_start, os.SEEK_SET)
        with contextlib.ExitStack() as stack:
            if contents:
                stack.enter_context(overlay.applied(contents))
            file = stack.enter_context(tempfile.NamedTemporaryFile(prefix="tf1pipe-"))
            pickle.dump(job, file)
            file.flush()
            # A set of file names must come in the same order in every run.
            environment = {"PYTHONHASHSEED": "0", **os.environ, JOB_VARIABLE: file.name}
            script = _Script(self.program, Launch("tf1pipe.migrate.probe.watcher", self._stdout, environment))
            return Run(with_own_names(supervise(script, job.limits.timeout)), script.news)


class _Script(ObservedScript):
    def __init__(self, program: Program, launch: Launch) -> None:
        super().__init__(program, tracing=False, max_runs=None, launch=launch)
        self.news: list[object] = []

    def receive(self, seconds: float) -> list[Message]:
        while True:
            messages = super().receive(seconds)
            self.news += [message.event.content for message in messages if isinstance(message.event, Aside)]
            doctors = [message for message in messages if not isinstance(message.event, Aside)]
            if doctors or not messages:  # none at all means that the script has no more to say
                return doctors
