"""Describe TensorFlow graphs to the doctor as plain data, a few new operations at a time."""

from __future__ import annotations

import itertools
import re
import sys
import threading
import weakref
from typing import Any, Callable

from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.patching import around
from tf1pipe.observe.probe.sites import Site, site_of

_WITH_ATTRIBUTES = re.compile(
    r"Queue|Reader|Parse|Decode|Dataset|Iterator|CountUpTo|StridedSlice|Cast|Placeholder|Pack|RandomShuffle$|Squeeze"
    r"|If$|While$|Case$|Call$|^Var"
)
_WITH_SHAPE = {"Const", "DecodeRaw", "Reshape", "Placeholder", "Cast"}
_MOST_NUMBERS = 64
_LONGEST_PATH = 4096


class _Known:
    def __init__(self, number: int) -> None:
        self.number = number
        self.sites: dict[str, Site] = {}
        self.one_shot: dict[str, str] = {}
        self.sent = 0
        self.functions: set[str] = set()


class Graphs:
    def __init__(self, channel: Channel, on_build: Callable[[Any, Any, Site], None]) -> None:
        self._channel = channel
        self._on_build = on_build
        self._known: weakref.WeakKeyDictionary[Any, _Known] = weakref.WeakKeyDictionary()
        self._numbers = itertools.count()
        self._lock = threading.RLock()

    def install(self) -> None:
        from tensorflow.python.data.ops import dataset_ops
        from tensorflow.python.framework import ops

        @around(ops.Graph, "_create_op_internal" if hasattr(ops.Graph, "_create_op_internal") else "create_op")
        def create(proceed: Any, graph: Any, *args: Any, **keywords: Any) -> Any:
            op = proceed(graph, *args, **keywords)
            site = self._of(graph).sites[op.name] = site_of(sys._getframe())
            self._on_build(graph, op, site)
            return op

        # A one-shot iterator holds a copy of its dataset, which has lost the source lines of the original.
        @around(dataset_ops.DatasetV1, "_make_one_shot_iterator")
        def one_shot(proceed: Any, dataset: Any) -> Any:
            iterator = proceed(dataset)
            if not ops.executing_eagerly_outside_functions():
                resource = iterator._iterator_resource
                self._of(resource.graph).one_shot[resource.op.name] = dataset._variant_tensor.op.name
            return iterator

    def number(self, graph: Any) -> int:
        return self._of(graph).number

    def _of(self, graph: Any) -> _Known:
        return self._known.get(graph) or self._known.setdefault(graph, _Known(next(self._numbers)))

    def describe(self, graph: Any) -> list[Any]:
        """Send the operations built since the last call, and return them."""
        with self._lock:
            known = self._of(graph)
            fresh = graph.get_operations()[known.sent :]
            known.sent += len(fresh)
            nodes = [_node(op, "", known) for op in fresh]
            functions = {}
            for name, function in list(graph._functions.items()):
                body = getattr(function, "graph", None) if name not in known.functions else None
                known.functions.add(name)
                if body is not None:
                    nodes += [_node(op, f"{name}|", self._of(body)) for op in body.get_operations()]
                    functions[name] = [[_ref(t, f"{name}|") for t in ends] for ends in (body.inputs, body.outputs)]
            runners = [
                [queue_name(runner), [getattr(op, "op", op).name for op in runner.enqueue_ops]]
                for key in graph.get_all_collection_keys()
                for runner in graph.get_collection_ref(key)[:]
                if "queue" in str(key).lower() and hasattr(runner, "enqueue_ops")
            ]
            local = [variable.name.split(":")[0] for variable in graph.get_collection("local_variables")]
            self._channel.send(
                "graph",
                graph=known.number,
                nodes=nodes,
                functions=functions,
                runners=runners,
                local_variables=local,
                one_shot=known.one_shot,
            )
            return list(fresh)


def queue_name(runner: Any) -> str:
    """A runner that was restored from a saved graph holds the queue's operation rather than a queue object."""
    queue = getattr(runner.queue, "queue_ref", runner.queue)
    return str(getattr(queue, "op", queue).name)


def _ref(tensor: Any, prefix: str) -> tuple[str, int]:
    return prefix + tensor.op.name, tensor.value_index


def _node(op: Any, prefix: str, known: _Known) -> list[Any]:
    attributes = {}
    if _WITH_ATTRIBUTES.search(op.type):
        attributes = {key: _attribute(value) for key, value in op.node_def.attr.items() if not key.startswith("_")}
    if op.type in _WITH_SHAPE:
        shape = op.outputs[0].shape
        attributes["shape"] = None if shape.ndims is None else shape.as_list()
    if op.type == "Const":
        attributes["value"] = _constant(op)
    inputs = [_ref(tensor, prefix) for tensor in op.inputs]
    controls = [prefix + control.name for control in op.control_inputs]
    return [prefix + op.name, op.type, inputs, controls, attributes, known.sites.get(op.name)]


def _constant(op: Any) -> Any:
    """File names, shapes and the like. Weights and embedded data stay behind."""
    from tensorflow.python.framework import tensor_util

    output = op.outputs[0]
    if output.dtype.name == "string":
        return as_names(tensor_util.MakeNdarray(op.get_attr("value")))
    numeric = output.dtype.is_integer or output.dtype.is_bool or output.dtype.name in ("float32", "float64")
    if numeric and output.shape.num_elements() <= _MOST_NUMBERS:
        return tensor_util.MakeNdarray(op.get_attr("value")).ravel().tolist()
    return None


def as_names(array: Any) -> list[str] | None:
    """The strings in an array, unless they are too long to be paths."""
    items = array.ravel().tolist()
    if not all(isinstance(item, (str, bytes)) and len(item) <= _LONGEST_PATH for item in items):
        return None
    return [item.decode("utf-8", "surrogateescape") if isinstance(item, bytes) else item for item in items]


def _attribute(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "list":
        filled = value.list.ListFields()
        return [_plain(field.name, item) for field, items in filled for item in items]
    return _plain(kind, getattr(value, kind)) if kind else None


def _plain(kind: str, item: Any) -> Any:
    from tensorflow.python.framework import dtypes

    if kind == "s":
        return item.decode("utf-8", "surrogateescape")
    if kind == "type":
        return dtypes.as_dtype(item).name
    if kind == "shape":
        return None if item.unknown_rank else [None if dim.size < 0 else dim.size for dim in item.dim]
    if kind == "func":
        return {"function": item.name}
    return item if kind in ("i", "f", "b") else None
