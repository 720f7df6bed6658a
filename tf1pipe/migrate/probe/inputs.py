"""Keep track of the script's queue pipelines and iterators, and read each once, just before the script does."""

from __future__ import annotations

import builtins
import os
import sys
from typing import TYPE_CHECKING, Any, Callable, Sequence

from tf1pipe.graph.compat import tensorflow
from tf1pipe.graph.lifting.planner import plan_of
from tf1pipe.graph.lifting.refusal import NoEquivalent
from tf1pipe.graph.lifting.walking import ancestors
from tf1pipe.migrate.messages import Expected, Found, Job, News, NotRead, Obstacle, Phase, Read
from tf1pipe.migrate.pipelines import MARK, Pipeline
from tf1pipe.migrate.probe.stages import BATCHERS, Call, Stages, upstream
from tf1pipe.migrate.proving.columns import parts_of, tensors_of
from tf1pipe.migrate.proving.datasets import get_next_of, read_dataset
from tf1pipe.migrate.proving.evidence import Unproved, Unreadable
from tf1pipe.migrate.proving.queues import read_queues
from tf1pipe.observe.probe.graphs import Graphs
from tf1pipe.observe.probe.hooks import Original, around
from tf1pipe.observe.probe.sites import site_of

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, Operation


class Inputs:
    def __init__(self, job: Job, graphs: Graphs, tell: Callable[[News], None]) -> None:
        self.stages = Stages()
        self._job = job
        self._graphs = graphs
        self._tell = tell
        self._done: set[int] = set()  # the stages that have been looked at
        self._marks: list[list[Any]] = []
        self._awaited = list(job.iterators)
        self._iterators: list[tuple[Expected, list[Any]]] = []  # with their values, until they are read
        self._read_graphs: dict[Graph, None] = {}
        self._unread = {*job.marked, *(one.number for one in job.iterators)}

    def install(self) -> None:
        self.stages.install()
        around(tensorflow().data.Iterator, "get_next", self._on_get_next)
        if self._job.marked:
            setattr(builtins, MARK, self._on_mark)

    @property
    def any_built(self) -> bool:
        return bool(self.stages.calls or self._iterators or self._read_graphs)

    @property
    def all_reached(self) -> bool:
        """Whether this run has come as far as the first one."""
        return not self._unread

    def are_taken_by(self, ends: Sequence[Operation]) -> bool:
        return any(op.type.startswith(("QueueDequeue", "ReaderRead", "IteratorGetNext")) for op in ancestors(ends))

    def read_new(self) -> bool:
        """Whether there was anything new. It need not be in the graph that runs, which may be an imported copy."""
        graphs = dict.fromkeys(call.graph for call in self.stages.calls if call.number not in self._done)
        iterators, self._iterators = self._iterators, []
        self.stages.builders.stop()
        for graph in graphs:
            for calls in self.stages.pipelines(graph):
                if calls[-1].number not in self._done:
                    self._read_queues(calls)
        self._done.update(call.number for call in self.stages.calls)
        for expected, values in iterators:
            self._read_iterator(expected, values)
        return bool(graphs or iterators)

    def describe_graphs(self) -> None:
        """The doctor's probe describes only those that a session has used."""
        for graph in self._read_graphs:
            self._graphs.describe(graph)

    def _on_mark(self, value: Any) -> Any:
        self._marks.append(tensorflow().nest.flatten(value))
        return value

    def _on_get_next(self, proceed: Original, *args: object, **keywords: object) -> object:
        result = proceed(*args, **keywords)
        site = site_of(sys._getframe())
        place = (os.path.realpath(site.file), site.line) if site else None
        expected = next(
            (one for one in self._awaited if (os.path.realpath(one.site.file), one.site.line) == place), None
        )
        if expected:
            self._awaited.remove(expected)
            values = tensorflow().nest.flatten(result)
            self._iterators.append((expected, values))
        return result

    def _read_queues(self, calls: list[Call]) -> None:
        last, job = calls[-1], self._job
        found = self._found(calls)
        self._tell(found)
        is_due = last.stage.kind in BATCHERS if job.phase is Phase.FINDING else last.number in job.marked
        if is_due and not found.obstacle:
            self._report(last.number, lambda: self._evidence_of(last))

    def _found(self, calls: list[Call]) -> Found:
        last, numbers = calls[-1], frozenset(call.number for call in calls)
        stages = tuple(call.stage for call in calls)
        try:
            work = plan_of(tensors_of(last.results))
        except NoEquivalent as refusal:
            obstacle = Obstacle(self._graphs.site_of(last.graph, refusal.op), refusal.reason)
            return Found(last.number, Pipeline(stages), numbers, obstacle, None)
        pipeline = Pipeline(stages, uses_table=any(one.tables for one in work.upstream()))
        return Found(last.number, pipeline, numbers, None, self.stages.builders.call_for(numbers, last.op))

    def _evidence_of(self, last: Call) -> Read:
        values = self._marked(last) if last.number in self._job.marked else last.results
        limits = self._job.limits
        self._read_graphs[last.graph] = None
        evidence, terms = read_queues(values, limits.batches, limits.timeout)
        return Read(last.number, self._graphs.number(last.graph), last.op.name, evidence, terms)

    def _marked(self, last: Call) -> list[Any]:
        kinds = (tensorflow().Tensor, tensorflow().SparseTensor)
        for values in self._marks:
            are_tensors = all(isinstance(value, kinds) for value in values)
            if are_tensors and last.op in upstream(part.op for value in values for part in parts_of(value)):
                return values
        raise Unproved("its decoding does not end in tensors alone")

    def _read_iterator(self, expected: Expected, values: list[Any]) -> None:
        def read() -> Read:
            tap = get_next_of(values)
            self._read_graphs[tap.graph] = None
            evidence = read_dataset(values, expected.terms, self._job.limits.timeout)
            return Read(expected.number, self._graphs.number(tap.graph), tap.name, evidence, expected.terms)

        self._report(expected.number, read)

    def _report(self, number: int, read: Callable[[], Read]) -> None:
        self._unread.discard(number)
        try:
            self._tell(read())
        except Unproved as error:
            self._tell(NotRead(number, str(error), is_unreadable=isinstance(error, Unreadable)))
        except NoEquivalent as refusal:
            self._tell(NotRead(number, refusal.reason.rstrip(".")))
        except Exception as error:  # which the script must not be given as its own
            self._tell(NotRead(number, f"tf1pipe could not read it ({type(error).__name__}: {error}). This is a bug"))
