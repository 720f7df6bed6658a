"""Compute once what is the same for every record."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Sequence

from tf1pipe.graph.compat import describe_error, tensorflow
from tf1pipe.graph.lifting import state
from tf1pipe.graph.lifting.plan import Batch, Queue
from tf1pipe.graph.lifting.refusal import refusal
from tf1pipe.graph.lifting.walking import PYTHON_CALLS, SWITCHES, ancestors, parents

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, Operation, Tensor

_CONTROL_FLOW = (*SWITCHES, "Merge", "Enter", "RefEnter")
_FILE_READS = ("ReadFile", "MatchingFiles")
_VARIABLE_READS = (*state.VARIABLES, "ReadVariableOp")


class Values:
    """A session on the pipeline's own graph, which is no longer anyone else's."""

    def __init__(self, graph: Graph) -> None:
        tf = tensorflow()
        for op in graph.get_operations():
            op._set_device("")  # which may be another machine's
        # The first session to use the shared threads would settle their number for the caller's too.
        config = tf.ConfigProto(device_count={"GPU": 0}, use_per_session_threads=True)
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
        self._session = tf.Session(graph=graph, config=config)
        self._initialized: set[Operation] = set()

    def close(self) -> None:
        self._session.close()

    def of(self, tensors: Sequence[Tensor]) -> list[Any]:
        self._initialize([tensor.op for tensor in tensors])
        return list(self._run(tensors)) if tensors else []

    def size_of(self, batch: Batch) -> int:
        return batch.size or int(self.of([self._session.graph.get_tensor_by_name(batch.size_tensor)])[0])

    def file_names(self, queue: Queue) -> list[bytes] | None:
        """Those that a producer gives, or None where only running the pipeline would tell."""
        if queue.producer is None:
            return None
        items, work = self._session.graph.get_tensor_by_name(queue.producer.items), queue.feeds[0].work
        if work.calls_python or work.tables or len(work.random_ops) > queue.producer.shuffles:
            return None
        is_checked = items.op.type == "Identity" and items.op.control_inputs  # by string_input_producer
        names = list(self.of([items.op.inputs[0] if is_checked else items])[0].ravel())
        if not names:
            raise refusal(items.op, "this producer has no file names. Check its pattern and the working folder.")
        return names

    def _initialize(self, ends: list[Operation]) -> None:
        for op in ancestors(ends):
            if op.type in state.VARIABLES and op not in self._initialized:
                self._initialized.add(op)
                initializer = state.variable_initializer(op)
                self._initialize([initializer])
                self._run([initializer])

    def _run(self, fetches: Sequence[Any]) -> Any:
        try:
            return self._session.run(fetches)
        except tensorflow().errors.OpError as error:
            op = getattr(fetches[0], "op", fetches[0]) if error.op is None else error.op
            raise refusal(op, f"this fails before any record is read. {describe_error(error)}") from error


def unchanging(ops: Sequence[Operation]) -> set[Operation]:
    """Those of the operations, given in the order of their making, whose values no record affects."""
    found: set[Operation] = set()
    for op in ops:
        reads_variable = op.type in _VARIABLE_READS and all(tensor.op in found for tensor in op.inputs)
        if reads_variable or (_is_pure(op) and all(parent in found for parent in parents(op))):
            found.add(op)
    return found


def _is_pure(op: Operation) -> bool:
    if op.type in _CONTROL_FLOW + PYTHON_CALLS + _FILE_READS or op.op_def.is_stateful:
        return False
    return bool(op.outputs) and all(tensor.dtype.is_numpy_compatible for tensor in op.outputs)
