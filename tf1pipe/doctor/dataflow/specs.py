"""The feature spec of a parsing operation, in each of the forms that TensorFlow releases give it."""

from __future__ import annotations

from typing import NamedTuple

from tf1pipe.doctor.dataflow.graph import Graph, Node

PARSERS = ("ParseSingleExample", "ParseExample", "ParseExampleV2")


class Feature(NamedTuple):
    key: str
    dtype: str
    output: int  # of its values
    shape: list[int | None] | None = None  # None for a VarLenFeature
    required: bool = False


def features_of(graph: Graph, node: Node) -> list[Feature]:
    attrs = node.attrs
    sparse_types, dense_types = attrs["sparse_types"], attrs["Tdense"]
    if node.type == "ParseSingleExample":
        sparse, dense = attrs["sparse_keys"], attrs["dense_keys"]
    elif node.type == "ParseExampleV2":
        sparse, dense = (graph.origin(ref).attrs.get("value") or [] for ref in node.inputs[2:4])
    else:
        keys = [graph.constant(ref) for ref in node.inputs[2 : 2 + len(sparse_types) + len(dense_types)]]
        sparse, dense = keys[: len(sparse_types)], keys[len(sparse_types) :]
    defaults = [graph.origin(ref) for ref in node.inputs[len(node.inputs) - len(dense_types) :]]
    found = [Feature(key, dtype, len(sparse) + at) for at, (key, dtype) in enumerate(zip(sparse, sparse_types))]
    for at, (key, dtype, shape, default) in enumerate(zip(dense, dense_types, attrs["dense_shapes"], defaults)):
        required = default.type == "Const" and 0 in (default.attrs["shape"] or ()) and None not in shape
        found.append(Feature(key, dtype, 3 * len(sparse) + at, shape, required))
    return found


def key_at(graph: Graph, node: Node, output: int) -> str:
    """The feature that one of the operation's outputs belongs to."""
    features = features_of(graph, node)
    sparse = [feature for feature in features if feature.shape is None]
    if output < 3 * len(sparse):
        return sparse[output % len(sparse)].key
    return next((feature.key for feature in features if feature.output == output), f"output {output}")
