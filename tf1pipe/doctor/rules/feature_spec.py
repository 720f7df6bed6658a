"""Say how a feature spec differs from a record, and write one that fits."""

from __future__ import annotations

import difflib

import numpy as np

from tf1pipe.doctor.dataflow.graph import Graph, Node
from tf1pipe.doctor.dataflow.replay import STORED_AS
from tf1pipe.doctor.dataflow.specs import Feature, features_of
from tf1pipe.doctor.findings import Finding, quoted
from tf1pipe.errors import Place, counted
from tf1pipe.formats.example.features import Example, kind_of

_DTYPES = {stored: dtype for dtype, stored in STORED_AS.items()}
_MOST_KEYS = 40


def explain(
    graph: Graph, parser: Node, misfits: list[Feature], place: Place, example: Example, fitted: list[Example]
) -> Finding:
    message = f"{place}: " + " ".join(_difference(feature, example) for feature in misfits[:5])
    examples = [*fitted, example]
    asked = [feature.key for feature in features_of(graph, parser)]
    keys = sorted({key for one in examples for key in one.features}, key=lambda key: (key not in asked, key))
    lines = [f"    {key!r}: {_spec(key, examples)}," for key in keys[:_MOST_KEYS]]
    fix = "\n".join(["This spec fits:", "features = {", *lines, "}"])
    if example.lists:
        fix += f"\nThe record is a SequenceExample: read {sorted(example.lists)} with tf.parse_single_sequence_example."
    return Finding("spec-mismatch", parser.site, message, fix)


def _difference(feature: Feature, example: Example) -> str:
    key, values = quoted(feature.key), example.features.get(feature.key)
    if values is None:
        near = difflib.get_close_matches(feature.key, list(example.features), 1, 0.5)
        return f"The spec requires {key}, which the record lacks{f' (it has {quoted(near[0])})' if near else ''}."
    if len(values) and kind_of(values) != STORED_AS.get(feature.dtype):
        return f"{key} is stored as {_DTYPES[kind_of(values)]}, but the spec asks for {feature.dtype}."
    shape = feature.shape or []
    count = int(np.prod([size for size in shape if size is not None]))
    wanted = f"a multiple of {count}" if None in shape else count
    return f"{key} holds {counted(len(values), 'value')}, but the spec asks for {wanted}."


def _spec(key: str, examples: list[Example]) -> str:
    stored = [example.features.get(key, ()) for example in examples]
    dtype = next((_DTYPES[kind_of(values)] for values in stored[::-1] if kind_of(values) != "unset"), "string")
    lengths = {len(values) for values in stored}
    if len(lengths) > 1 or 0 in lengths:
        return f"tf.VarLenFeature(tf.{dtype})"
    return f"tf.FixedLenFeature({[] if lengths == {1} else list(lengths)}, tf.{dtype})"
