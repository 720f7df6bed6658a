"""Copy a part of the pipeline's graph into a function that a dataset can call."""

from __future__ import annotations

import uuid
from typing import TYPE_CHECKING, Any, Callable, Dict, Sequence

import numpy as np

from tf1pipe.graph.compat import tensorflow
from tf1pipe.graph.lifting import state
from tf1pipe.graph.lifting.plan import Work
from tf1pipe.graph.lifting.refusal import refusal
from tf1pipe.graph.lifting.values import Values, unchanging
from tf1pipe.graph.lifting.walking import ancestors, functions_of

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, GraphDef, NodeDef, Operation, Tensor

Named = Dict[str, "Tensor"]  # by their names in the pipeline's graph
Copy = Callable[[Named], Named]

_SMALL = 256  # elements of a value that is written into the function; a larger one is held once and passed to it


class Copier:
    def __init__(self, graph: Graph, values: Values) -> None:
        self._graph = graph
        self._values = values
        self._table_prefix = uuid.uuid4().hex  # tables are found by name, and another dataset's must not be

    def work(self, work: Work) -> Copy:
        """A function from what the work takes to what it gives."""
        ops, effects = ([self._graph.get_operation_by_name(name) for name in one] for one in (work.ops, work.effects))
        return self._copy(ops, [self._graph.get_tensor_by_name(name) for name in work.outputs], effects)

    def table_fills(self, tables: Sequence[str]) -> Copy:
        """A function that fills these tables, and gives one tensor when it has."""
        fills = [state.table_initializer(self._graph.get_operation_by_name(name)) for name in tables]
        return self._copy(ancestors(fills), [], fills)

    def _copy(self, ops: list[Operation], outputs: list[Tensor], effects: list[Operation]) -> Copy:
        tf = tensorflow()
        fixed = unchanging(ops)
        live = [op for op in ops if op not in fixed]
        edge = {tensor.name: tensor for op in live for tensor in op.inputs if tensor.op in fixed}
        edge.update({tensor.name: tensor for tensor in outputs if tensor.op in fixed})
        small, large = self._constants(list(edge.values()))
        definition = self._definition(live)
        consumed = {_tensor_name(name) for node in definition.node for name in node.input}
        made = {node.name for node in definition.node}
        wanted = [tensor.name for tensor in outputs if tensor.op.name in made]
        awaited = [op.name for op in effects if op.name in made]

        def imported(names: list[str], arguments: Sequence[Tensor]) -> Named:
            known = dict(zip(names, arguments))
            known.update({name: tf.constant(*value) for name, value in small.items()})
            inputs = {name: tensor for name, tensor in known.items() if name in consumed}
            results = tf.import_graph_def(definition, inputs, wanted + awaited, name="lifted") or []
            known.update(zip(wanted, results))
            with tf.control_dependencies(results[len(wanted) :]):
                return {tensor.name: tf.identity(known[tensor.name]) for tensor in outputs} or {"": tf.constant(0)}

        def call(taken: Named) -> Named:
            given = {**taken, **large}
            signature = [tf.TensorSpec(tensor.shape, tensor.dtype) for tensor in given.values()]
            # A dataset's own function would make every stateful operation run, even in the branch of a TensorFlow 1
            # cond that is not taken. A wrapped function runs what its results need, as a session does.
            function = tf.wrap_function(lambda *arguments: imported(list(given), arguments), signature)
            return dict(function(*given.values()))

        return call

    def _constants(self, tensors: list[Tensor]) -> tuple[dict[str, tuple[Any, Any]], Named]:
        """The values and dtypes of the small ones, and the large ones as tensors of the caller's."""
        tf = tensorflow()
        small, large = {}, {}
        for tensor, value in zip(tensors, self._values.of([self._readable(tensor) for tensor in tensors])):
            if np.size(value) <= _SMALL:
                small[tensor.name] = (value, tensor.dtype.base_dtype)
            else:
                with tf.init_scope(), tf.device("/cpu:0"):
                    large[tensor.name] = tf.constant(value, tensor.dtype.base_dtype)
        return small, large

    def _readable(self, tensor: Tensor) -> Tensor:
        """For the handle of a resource variable, its value."""
        if tensor.op.type != "VarHandleOp":
            return tensor
        raise refusal(
            tensor.op,
            "a dataset cannot use this resource variable inside a cond, a loop or a gather. "
            "Read it first with tf.identity, or make it a tf.constant.",
        )

    def _definition(self, ops: list[Operation]) -> GraphDef:
        definition = tensorflow().GraphDef(versions=self._graph.graph_def_versions)
        restorers = {op.name: op.inputs[0].op for op in ops if _restores_a_batch(op)}
        ops = [op for op in ops if op not in restorers.values()]
        names = {op.name for op in ops}
        for op in ops:
            node = definition.node.add()
            node.CopyFrom(op.node_def)
            _detach(node, names)
            if op.type in state.TABLES:
                node.attr["shared_name"].s = f"{self._table_prefix}/{op.name}".encode()
            if op.name in restorers:
                _deserialize_instead(node, restorers[op.name].inputs[0].name)
            if _divides_by_a_constant(op):
                _multiply_instead(node, definition)
        definition.library.function.extend(functions_of(self._graph, definition.node).values())
        return definition


def _tensor_name(node_input: str) -> str:
    return node_input if ":" in node_input else f"{node_input}:0"


def _detach(node: NodeDef, names: set[str]) -> None:
    """Cut its ties to devices, and to operations that are not copied with it."""
    node.device = ""
    if "_class" in node.attr:
        del node.attr["_class"]
    node.input[:] = [name for name in node.input if not name.startswith("^") or name[1:] in names]


def _divides_by_a_constant(op: Operation) -> bool:
    if op.type not in ("RealDiv", "Div") or not op.outputs[0].dtype.is_floating:
        return False
    behind = ancestors([op.inputs[1].op])
    return len(unchanging(behind)) == len(behind) and not any(one.type in state.VARIABLES for one in behind)


def _multiply_instead(division: NodeDef, definition: GraphDef) -> None:
    """As a session's optimiser does, which changes the last bit. TensorFlow 2 would not do so inside a dataset."""
    reciprocal = definition.node.add(name=f"{division.name}/reciprocal", op="Reciprocal", input=[division.input[1]])
    reciprocal.attr["T"].CopyFrom(division.attr["T"])
    division.op, division.input[1] = "Mul", reciprocal.name


def _restores_a_batch(op: Operation) -> bool:
    return bool(op.type == "TakeManySparseFromTensorsMap" and op.inputs[0].op.type == "Squeeze")


def _deserialize_instead(node: NodeDef, serialized: str) -> None:
    """A dataset carries each sparse tensor itself, where the queue carried a number that stood for it."""
    node.op = "DeserializeManySparse"
    node.input[0] = serialized
    for name in set(node.attr) - {"dtype"}:
        del node.attr[name]
