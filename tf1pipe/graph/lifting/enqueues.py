"""What a queue's runners put into it, with the wrappings of ``maybe_batch`` and of sparse tensors taken off."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from tf1pipe.graph.compat import tensorflow
from tf1pipe.graph.lifting.plan import Sparse
from tf1pipe.graph.lifting.refusal import line_of, refusal
from tf1pipe.graph.lifting.state import PLACEHOLDERS
from tf1pipe.graph.lifting.walking import SWITCHES, ancestors, function_named, nodes_in, parents, users

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, Operation, Tensor

_MANY = "QueueEnqueueManyV2"
_ENQUEUES = ("QueueEnqueueV2", _MANY)
_WRAPPERS = ("NoOp", "Identity", "Merge")  # of tf.group and tf.cond
_SPARSE_STORES = ("AddSparseToTensorsMap", "AddManySparseToTensorsMap")


class Enqueue(NamedTuple):
    op: Operation
    values: list[Tensor]
    many: bool
    keep: Tensor | None
    effects: list[Operation]


def runner_threads(graph: Graph) -> Counter[Operation]:
    """How many threads repeat each operation, in whichever collection their runners are."""
    kind = tensorflow().train.QueueRunner
    items = [item for key in graph.get_all_collection_keys() for item in graph.get_collection(key)]
    runners = {id(item): item for item in items if isinstance(item, kind)}
    return Counter(getattr(op, "op", op) for runner in runners.values() for op in runner.enqueue_ops)


def register_loose_runners(graph: Graph) -> None:
    """Add a runner to the graph for each that was made to be started by hand, if its queue has only one enqueue.

    Such a runner is known by the operation that it made to cancel its enqueues.
    """
    tf = tensorflow()
    cancels = [op for op in graph.get_operations() if op.type == "QueueCloseV2" and _made_by_runner(op)]
    registered = {op for run in runner_threads(graph) for op in _wrapped(run)}
    for cancel in cancels:
        ops = [op for op in users(cancel.inputs[0]) if _enqueues(op)]
        if len(ops) == 1 and ops[0] not in registered:
            with graph.as_default():
                tf.train.add_queue_runner(tf.train.QueueRunner(tf.QueueBase([], None, None, cancel.inputs[0]), ops))


def _made_by_runner(op: Operation) -> bool:
    is_cancel = op.get_attr("cancel_pending_enqueues")
    return is_cancel and any(tuple(frame)[0].endswith("queue_runner_impl.py") for frame in op.traceback)


def _wrapped(run: Operation) -> list[Operation]:
    return ancestors([run], stop=lambda op: op.type not in _WRAPPERS)


def enqueues_of(queue: Operation, threads: Counter[Operation]) -> list[tuple[Enqueue, int]]:
    """Each way into the queue, with the number of threads that repeat it."""
    ops = sorted({op for op in users(queue.outputs[0]) if _enqueues(op)}, key=lambda op: op._id)
    if not ops:
        raise refusal(queue, "nothing in the graph fills this queue. Add an enqueue, and a QueueRunner for it.")
    counts: Counter[Operation] = Counter()
    for run, number in threads.items():
        wrapped = _wrapped(run)
        reached = [op for op in ops if op in wrapped]
        if len(reached) > 1:
            raise refusal(reached[1], "one run enqueues twice here. Stack the values, and use one enqueue_many.")
        for op in reached:
            counts[op] += number
    for op in ops:
        _check_graph_fed(op, queue, counts[op])
    return [(_unwrapped(op, queue), counts[op]) for op in ops]


def _enqueues(op: Operation) -> bool:
    return any(node.op in _ENQUEUES for node in nodes_in(op))


def _check_graph_fed(op: Operation, queue: Operation, threads: int) -> None:
    if threads:
        return
    if any(one.type in PLACEHOLDERS for one in ancestors([op])):
        raise refusal(
            op,
            f"Python feeds the queue of {line_of(queue)} through this enqueue, so its records are not in the graph. "
            "Give the loop that feeds it to tf.data.Dataset.from_generator.",
        )
    raise refusal(
        op,
        "no QueueRunner of the graph runs this enqueue, so the graph does not say how often it runs. Pass its runner "
        "to tf.train.add_queue_runner, or, to enqueue values once, use tf.train.input_producer with num_epochs=1.",
    )


def _unwrapped(op: Operation, queue: Operation) -> Enqueue:
    if op.type not in _ENQUEUES:
        return _in_function(op, queue)
    handle, *values = op.inputs
    many = op.type == _MANY
    if handle.op is not queue:
        return _in_cond(op, queue)
    masks = {value.op.inputs[1].op.inputs[0] if _is_selection(value) else None for value in values}
    if many and len(masks) == 1 and None not in masks:
        return Enqueue(op, [value.op.inputs[0] for value in values], many, masks.pop(), list(op.control_inputs))
    return Enqueue(op, values, many, None, list(op.control_inputs))


def _is_selection(value: Tensor) -> bool:
    """Whether these are the rows that a vector of booleans keeps."""
    if value.op.type != "DynamicPartition" or value.value_index != 1:
        return False
    cast = value.op.inputs[1].op
    return bool(cast.type == "Cast" and cast.inputs[0].dtype.is_bool and cast.inputs[0].shape.ndims == 1)


def _in_cond(op: Operation, queue: Operation) -> Enqueue:
    """TensorFlow 1's ``cond``, which passes each input through a switch."""
    handle, *values = op.inputs
    if handle.op.type not in SWITCHES or handle.op.inputs[0].op is not queue or handle.value_index != 1:
        raise _too_involved(op)
    # A value that is made in the branch keeps its switches, and so has none to give when the branch is not taken.
    if any(value.op.type not in SWITCHES or value.op.inputs[1] is not handle.op.inputs[1] for value in values):
        raise _too_involved(op)
    keep = handle.op.inputs[1]
    effects = [one for one in op.control_inputs if not any(parent.type in SWITCHES for parent in parents(one))]
    return Enqueue(op, [value.op.inputs[0] for value in values], op.type == _MANY, keep, effects)


def _in_function(op: Operation, queue: Operation) -> Enqueue:
    """TensorFlow 2's ``cond``, whose branches are functions."""
    if op.type != "If" or sum(node.op in _ENQUEUES for node in nodes_in(op)) > 1:
        raise _too_involved(op)
    body = function_named(op.graph, op.get_attr("then_branch").name)
    keep, *passed = op.inputs
    arguments = {argument.name: tensor for argument, tensor in zip(body.signature.input_arg, passed)}
    nodes = [node for node in body.node_def if node.op in _ENQUEUES]
    if not nodes or not set(nodes[0].input) <= set(arguments):
        raise _too_involved(op)
    _, *values = (arguments[name] for name in nodes[0].input)
    return Enqueue(op, values, nodes[0].op == _MANY, keep, list(op.control_inputs))


def _too_involved(op: Operation) -> Exception:
    return refusal(
        op,
        "this enqueue is inside a loop, or a cond that does more than enqueue when it is true. "
        "Compute the values first, and leave records out with tf.train.maybe_batch.",
    )


def sparse_of(component: int, value: Tensor) -> Sparse | None:
    """``tf.train.batch`` puts a sparse tensor aside, and enqueues a number that stands for it."""
    if value.op.type != "ExpandDims":
        return None
    stored = value.op.inputs[0].op
    candidates = [tensor.op for tensor in stored.inputs] if stored.type == "Merge" else [stored]
    for store in candidates:
        if store.type in _SPARSE_STORES:
            parts = [part.op.inputs[0] if stored.type == "Merge" else part for part in store.inputs]
            return Sparse(component, *(part.name for part in parts))
    return None
