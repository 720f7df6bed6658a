"""``to_dataset``: run the user's function in a graph of its own, plan that graph, and assemble the plan."""

from __future__ import annotations

import traceback
import weakref
from contextlib import closing
from typing import TYPE_CHECKING, Any, Callable

from tf1pipe.errors import UsageError
from tf1pipe.graph.compat import as_version_1, building, release, tensorflow, without_deprecations
from tf1pipe.graph.lifting import nesting
from tf1pipe.graph.lifting.assembly import assemble
from tf1pipe.graph.lifting.enqueues import register_loose_runners
from tf1pipe.graph.lifting.planner import plan_of
from tf1pipe.graph.lifting.refusal import NoEquivalent, refusal, users_line
from tf1pipe.graph.lifting.values import Values

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph
    from tensorflow.compat.v1.data import Dataset

_FOREIGN_SIGNS = ("must be from the same graph", "Attempting to capture an EagerTensor", "is out of scope")
_FOREIGN = (
    "build() uses a tensor, queue or table that was made outside it. It runs in a graph of its own, "
    "so make them inside it, and pass it only Python and NumPy values."
)
_python_calls: weakref.WeakKeyDictionary[object, list[object]] = weakref.WeakKeyDictionary()


def to_dataset(build: Callable[[], Any]) -> Dataset:
    """The ``tf.data.Dataset`` of what a queue pipeline gives, in a graph or eagerly.

    ``build`` takes no arguments, makes the pipeline, and returns its tensors in any nesting. It is called once, in a
    graph of its own. Each element is what one ``session.run`` of those tensors would give, with tuples for lists.
    What has no equivalent, such as a queue that Python feeds, is a ``UsageError`` that names its line.
    """
    if not callable(build):
        raise UsageError(
            f"to_dataset takes the function that makes the pipeline, and was given a {type(build).__name__}. "
            "Write to_dataset(build), or to_dataset(lambda: inputs(arguments))."
        )
    if release() < (1, 15):
        raise UsageError(f"to_dataset needs TensorFlow 1.15 or later, and this is {tensorflow().__version__}.")
    graph, element = _built(build)
    tensors = nesting.tensors_in(element)
    if not tensors:
        raise UsageError("build() returns no tensor. Return those that the pipeline ends with.")
    for tensor in tensors:
        if getattr(tensor, "graph", None) is not graph:
            raise UsageError(_FOREIGN)
    register_loose_runners(graph)
    plan = plan_of(tensors)
    if not plan.takes and plan.limit is None:
        raise refusal(
            tensors[0].op, "what build() returns comes from no queue. For plain tensors, use from_tensor_slices."
        )
    with without_deprecations(), closing(Values(graph)) as values:
        dataset = assemble(plan, graph, values, lambda copies: nesting.filled(element, copies))
        dataset = as_version_1(dataset)
    _keep_python_calls(graph, dataset)
    return dataset


def _built(build: Callable[[], Any]) -> tuple[Graph, Any]:
    tf = tensorflow()
    graph = tf.Graph()
    graph.seed = _callers_seed()
    with building(graph):
        # As in TensorFlow 1. With 2's variables, string_input_producer fails on match_filenames_once.
        tf.get_variable_scope().set_use_resource(False)
        try:
            return graph, nesting.as_element(build())
        except (ValueError, RuntimeError, TypeError) as error:
            if not any(sign in str(error) for sign in _FOREIGN_SIGNS):
                raise
            raise NoEquivalent(users_line(traceback.extract_tb(error.__traceback__)), _FOREIGN) from error


def _callers_seed() -> int | None:
    """The seed that would have applied if the caller had built the pipeline directly."""
    from tensorflow.python.eager import context

    tf = tensorflow()
    seed: int | None = context.global_seed() if tf.executing_eagerly() else tf.get_default_graph().seed
    return seed


def _keep_python_calls(graph: Graph, dataset: Dataset) -> None:
    """A ``py_func`` lasts only as long as its graph. The copies must last as long as the caller's, and the dataset."""
    functions = getattr(graph, "_py_funcs_used_in_graph", [])
    if functions:
        tf = tensorflow()
        with tf.init_scope():
            for owner in (tf.get_default_graph(), dataset):
                _python_calls.setdefault(owner, []).extend(functions)
