"""Questions about a graph. None of them changes it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable, Iterable, Iterator

from tf1pipe.graph.compat import tensorflow
from tf1pipe.graph.lifting.plan import Seeds

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, NodeDef, Operation, Tensor

SWITCHES = ("Switch", "RefSwitch")
PYTHON_CALLS = ("PyFunc", "PyFuncStateless", "EagerPyFunc")
_PASSING = ("Identity", "Enter", "RefEnter", *SWITCHES)


def parents(op: Operation) -> list[Operation]:
    return [tensor.op for tensor in op.inputs] + list(op.control_inputs)


def ancestors(ends: Iterable[Operation], stop: Callable[[Operation], bool] = lambda op: False) -> list[Operation]:
    """The ends and all that they need, in the order of their making. What only a stop needs is left out."""
    pending, seen = list(ends), set()
    while pending:
        op = pending.pop()
        if op not in seen:
            seen.add(op)
            if not stop(op):
                pending += parents(op)
    return sorted(seen, key=lambda op: op._id)


def origin(tensor: Tensor) -> Tensor:
    """The same tensor before it entered any ``cond`` or loop."""
    while tensor.op.type in _PASSING:
        tensor = tensor.op.inputs[0]
    return tensor


def users(handle: Tensor) -> Iterator[Operation]:
    """The operations that are given a resource, in a ``cond`` or loop too."""
    for op in handle.consumers():
        if op.type in _PASSING:
            for output in op.outputs:
                yield from users(output)
        else:
            yield op


def constant(tensor: Tensor) -> Any:
    """Its value or None. ``tf.get_static_value`` would forbid feeding the tensor from then on."""
    op = origin(tensor).op
    return tensorflow().make_ndarray(op.get_attr("value")) if op.type == "Const" else None


def seeds_of(node: NodeDef) -> Seeds | None:
    seeds = Seeds(*(node.attr[name].i if name in node.attr else 0 for name in ("seed", "seed2")))
    return seeds if any(seeds) else None


def function_named(graph: Graph, name: str) -> Any:
    """Its ``FunctionDef``."""
    function = graph._get_function(name)
    return function.cached_definition if hasattr(function, "cached_definition") else function.definition


def functions_of(graph: Graph, nodes: Iterable[NodeDef]) -> dict[str, Any]:
    """The functions that these call, at any depth. TensorFlow 2 keeps the bodies of a ``cond`` or loop in them."""
    found, pending = {}, list(nodes)
    while pending:
        node = pending.pop()
        names = [node.op] + [one.name for value in node.attr.values() for one in (value.func, *value.list.func)]
        for name in names:
            if name and name not in found and graph._is_function(name):
                found[name] = function_named(graph, name)
                pending += found[name].node_def
    return found


def nodes_in(op: Operation) -> list[NodeDef]:
    """Its own definition, and those in the functions that it calls."""
    if op.type == "Const":
        return []  # which does nothing, and can be too large to copy
    node = op.node_def
    return [node, *(inner for body in functions_of(op.graph, [node]).values() for inner in body.node_def)]
