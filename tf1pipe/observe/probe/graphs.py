"""Describe TensorFlow graphs to the doctor as plain data, a few new operations at a time."""

from __future__ import annotations

import itertools
import sys
import threading
import weakref
from typing import TYPE_CHECKING, Callable

from tf1pipe.observe.events import Function, GraphGrew, NoRunnerToStart, OpDescription, Ref, Site
from tf1pipe.observe.probe.attributes import attributes_of
from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.growth import Growth
from tf1pipe.observe.probe.hooks import Original, around, in_order_to_see, internal, internal_module
from tf1pipe.observe.probe.sites import site_of
from tf1pipe.observe.probe.tables import table_of

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, Operation, Tensor
    from tensorflow.compat.v1.data import Dataset, Iterator
    from tensorflow.compat.v1.train import QueueRunner


class _Known:
    """What the probe keeps about one graph."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.sites: dict[str, Site | None] = {}
        self.one_shot: dict[str, str] = {}
        self.sent = 0
        self.functions: set[str] = set()


class Graphs:
    def __init__(self, channel: Channel, on_build: Callable[[Graph, Operation, Site | None], None]) -> None:
        self._channel = channel
        self._on_build = on_build
        self.growth = Growth(channel)
        self._known: weakref.WeakKeyDictionary[Graph, _Known] = weakref.WeakKeyDictionary()
        self._numbers = itertools.count()
        self._lock = threading.RLock()

    def install(self) -> None:
        with in_order_to_see(self._channel, "which line builds each operation"):
            graph = internal(internal_module("framework.ops"), "Graph")
            around(graph, "_create_op_internal" if hasattr(graph, "_create_op_internal") else "create_op", self._on_op)
            around(graph, "get_collection", self._on_get_collection)
        with in_order_to_see(self._channel, "the datasets behind one-shot iterators"):
            dataset = internal(internal_module("data.ops.dataset_ops"), "DatasetV1")
            around(dataset, "_make_one_shot_iterator", self._on_one_shot)

    def _on_op(self, proceed: Original, graph: Graph, *args: object, **keywords: object) -> Operation:
        op = proceed(graph, *args, **keywords)
        known = self._of(graph)
        site = known.sites[op.name] = site_of(sys._getframe())
        if site and op.type != "NoOp":  # which is all that a call of an initialiser adds
            self.growth.built(known.number, site)
        self._on_build(graph, op, site)
        return op

    def _on_get_collection(self, proceed: Original, graph: Graph, *args: object, **keywords: object) -> object:
        """``start_queue_runners`` goes by many names, but under each it asks the graph for its runners."""
        items = proceed(graph, *args, **keywords)
        asker = sys._getframe(2).f_back
        if not items and asker and asker.f_code.co_name == "start_queue_runners":
            self._channel.send(NoRunnerToStart(self.number(graph), site_of(asker)))
        return items

    def _on_one_shot(self, proceed: Original, dataset: Dataset) -> Iterator:
        """A one-shot iterator holds a copy of its dataset, which has lost the source lines of the original."""
        from tensorflow.python.framework import ops

        iterator = proceed(dataset)
        if not ops.executing_eagerly_outside_functions():
            resource = iterator._iterator_resource
            self._of(resource.graph).one_shot[resource.op.name] = dataset._variant_tensor.op.name
        return iterator

    def number(self, graph: Graph) -> int:
        return self._of(graph).number

    def site_of(self, graph: Graph, op: str) -> Site | None:
        return self._of(graph).sites.get(op)

    def _of(self, graph: Graph) -> _Known:
        return self._known.get(graph) or self._known.setdefault(graph, _Known(next(self._numbers)))

    def describe_the_rest(self) -> None:
        """After a failure, which may have come before any session."""
        for graph in list(self._known):
            if not graph.building_function:
                self.describe(graph)

    def describe(self, graph: Graph) -> list[Operation]:
        """Send the operations built since the last call, and return them."""
        with self._lock:
            known = self._of(graph)
            fresh = list(graph.get_operations()[known.sent :])
            known.sent += len(fresh)
            operations = [_describe(op, "", known) for op in fresh]
            functions = {}
            for name, body in _new_functions(graph, known).items():
                prefix = f"{name}|"
                operations += [_describe(op, prefix, self._of(body)) for op in body.get_operations()]
                arguments = [ref_of(tensor, prefix) for tensor in body.inputs]
                functions[name] = Function(arguments, [ref_of(tensor, prefix) for tensor in body.outputs])
            local = [variable.name.split(":")[0] for variable in graph.get_collection("local_variables")]
            runners = _registered_runners(graph)
            self._channel.send(GraphGrew(known.number, operations, functions, runners, local, dict(known.one_shot)))
            return fresh


def _new_functions(graph: Graph, known: _Known) -> dict[str, Graph]:
    """The bodies of the functions that have not been sent yet. One loaded from a file has none."""
    bodies = {}
    for name, function in list(graph._functions.items()):
        if name not in known.functions:
            known.functions.add(name)
            body = getattr(function, "graph", None)
            if body is not None:
                bodies[name] = body
    return bodies


def _registered_runners(graph: Graph) -> dict[str, list[str]]:
    runners = {}
    for key in graph.get_all_collection_keys():
        if "queue" in str(key).lower():
            for runner in graph.get_collection_ref(key)[:]:
                if hasattr(runner, "enqueue_ops"):
                    runners[queue_name(runner)] = [op_name(op) for op in runner.enqueue_ops]
    return runners


def op_name(element: Tensor | Operation) -> str:
    return str(getattr(element, "op", element).name)


def queue_name(runner: QueueRunner) -> str:
    """A runner that was restored from a saved graph holds the queue's operation rather than a queue object."""
    return op_name(getattr(runner.queue, "queue_ref", runner.queue))


def ref_of(tensor: Tensor, prefix: str = "") -> Ref:
    return Ref(prefix + tensor.op.name, tensor.value_index)


def _describe(op: Operation, prefix: str, known: _Known) -> OpDescription:
    inputs = [ref_of(tensor, prefix) for tensor in op.inputs]
    controls = [prefix + control.name for control in op.control_inputs]
    attributes, table = attributes_of(op), table_of(op)
    if table:
        attributes["table"] = table
    return OpDescription(prefix + op.name, op.type, inputs, controls, attributes, known.sites.get(op.name))
