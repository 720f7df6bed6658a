"""Note each call of a producer, a reader or a batcher, and tell which of them make up one pipeline."""

from __future__ import annotations

import functools
import inspect
import sys
import threading
from types import FrameType, ModuleType
from typing import TYPE_CHECKING, Any, Callable, Iterable, NamedTuple

import numpy as np

from tf1pipe.graph.compat import tensorflow
from tf1pipe.graph.lifting.walking import nodes_in, parents, users
from tf1pipe.migrate.pipelines import Given, Stage
from tf1pipe.migrate.probe.builders import Builders
from tf1pipe.migrate.proving.columns import parts_of
from tf1pipe.observe.probe.hooks import internal_module
from tf1pipe.observe.probe.sites import callers_of

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, Operation

_PRODUCERS = ("string_input_producer", "slice_input_producer", "range_input_producer", "input_producer")
_PLAIN_BATCHERS = ("batch", "shuffle_batch", "batch_join", "shuffle_batch_join")
BATCHERS = (*_PLAIN_BATCHERS, *(f"maybe_{name}" for name in _PLAIN_BATCHERS))
_READS = ("read", "read_up_to")
_DEQUEUES = ("dequeue", "dequeue_many", "dequeue_up_to")
_QUEUES = ("FIFOQueueV2", "PaddingFIFOQueueV2", "RandomShuffleQueueV2", "PriorityQueueV2")


class Call(NamedTuple):
    number: int
    stage: Stage
    op: Operation  # its read or dequeue or, for a producer that returns one, its queue
    results: list[Any]  # flattened; none for such a producer

    @property
    def graph(self) -> Graph:
        return self.op.graph


class Stages:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.builders = Builders()
        self._inside = threading.local()

    def install(self) -> None:
        module = internal_module("training.input")
        functions = {name: getattr(module, name) for name in (*_PRODUCERS, *BATCHERS)}
        _replace_everywhere({id(function): self._noting(name, function) for name, function in functions.items()})
        tf = tensorflow()
        for owner, names in ((tf.ReaderBase, _READS), (tf.QueueBase, _DEQUEUES)):
            for name in names:
                setattr(owner, name, self._noting(name, getattr(owner, name)))

    def _noting(self, kind: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def noting(*args: object, **keywords: object) -> object:
            if getattr(self._inside, "a_stage", False) or tensorflow().executing_eagerly():
                return function(*args, **keywords)
            self._inside.a_stage = True
            try:
                result = function(*args, **keywords)
            finally:
                self._inside.a_stage = False
            self._note(kind, _options(function, args, keywords), result, sys._getframe())
            return result

        return noting

    def _note(self, kind: str, options: dict[str, Any], result: Any, frame: FrameType) -> None:
        stack = callers_of(frame)
        if not stack:
            return
        results = [] if hasattr(result, "queue_ref") else tensorflow().nest.flatten(result)
        op = _tap_before(parts_of(results[0])[0].op) if results else result.queue_ref.op
        self.calls.append(Call(len(self.calls), Stage(kind, stack, options), op, results))
        self.builders.stage_made(self.calls[-1].number, frame)

    def pipelines(self, graph: Graph) -> list[list[Call]]:
        """Each ends in a call that gives tensors, and that leads to no other."""
        calls = [call for call in self.calls if call.graph is graph]
        reached = {call.number: upstream([call.op]) for call in calls if call.results}
        chains = [[call for call in calls if call.op in ops] for ops in reached.values()]
        inner = {call.number for number, chain in zip(reached, chains) for call in chain if call.number != number}
        return [
            sorted(chain, key=lambda call, last=number: (call.number == last, call.number))  # type: ignore[misc]
            for number, chain in zip(reached, chains)
            if number not in inner
        ]


def upstream(ends: Iterable[Operation]) -> set[Operation]:
    """All that these need, and all that fills the queues among that."""
    pending, seen = list(ends), set()
    while pending:
        op = pending.pop()
        if op not in seen:
            seen.add(op)
            pending += parents(op)
            if op.type in _QUEUES:
                pending += filter(_enqueues, users(op.outputs[0]))
    return seen


def _enqueues(op: Operation) -> bool:
    return any(node.op.startswith("QueueEnqueue") for node in nodes_in(op))


def _tap_before(op: Operation) -> Operation:
    """``slice_input_producer`` gathers after its dequeue, and a batcher restores its sparse tensors."""
    pending = [op]
    while not pending[0].type.startswith(("QueueDequeue", "ReaderRead")):
        pending += reversed(parents(pending.pop(0)))
    return pending[0]


def _replace_everywhere(replacements: dict[int, Callable[..., Any]]) -> None:
    """TensorFlow's public modules each hold a reference of their own, here by the ``id`` of the function."""
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("tensorflow") and isinstance(module, ModuleType) and ".train" in module_name:
            for name, value in list(vars(module).items()):
                if id(value) in replacements:
                    setattr(module, name, replacements[id(value)])


def _options(function: Callable[..., Any], args: tuple[object, ...], keywords: dict[str, object]) -> dict[str, Any]:
    bound = inspect.signature(function).bind(*args, **keywords)
    bound.apply_defaults()
    return {name: _described(value) for name, value in bound.arguments.items() if name != "self"}


def _described(value: Any) -> Any:
    tf = tensorflow()
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or type(value) in (bool, int, float, str, bytes):
        return value
    if isinstance(value, (tf.Tensor, tf.SparseTensor, tf.Variable)):
        return Given("tensor")
    if isinstance(value, (list, tuple)):
        return Given("list", len(value), _described(value[0]) if value else None)
    if isinstance(value, dict):
        return Given("dict", len(value))
    return Given("array" if isinstance(value, np.ndarray) else "other")
