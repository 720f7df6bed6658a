"""Which parts of a record a value is made from."""

from __future__ import annotations

from collections import defaultdict
from typing import Collection, Dict, Iterable, NamedTuple, Set

from tf1pipe.doctor.dataflow.graph import Graph, Node
from tf1pipe.doctor.dataflow.specs import PARSERS, key_at
from tf1pipe.doctor.findings import quoted
from tf1pipe.observe.events import Ref


class Part(NamedTuple):
    """An output of a tap, and the piece of it that is used."""

    output: int
    piece: str | None  # None for all of it

    def overlaps(self, other: Part) -> bool:
        if self.output != other.output:
            return False
        return self.piece is None or other.piece is None or self.piece == other.piece


Parts = Dict[str, Set[Part]]

_SLICES = {"StridedSlice", "Slice", "Substr"}
_NO_CONTENT = {"Shape", "Size", "Rank", "ShapeN", "ZerosLike", "OnesLike", "Assert"}
_CONTENT_FIRST = {"Reshape", "ResizeBilinear", "ResizeNearestNeighbor"}


def parts_used(graph: Graph, start: Iterable[Ref], feeds: Collection[Ref] = (), deep: bool = False) -> Parts:
    """By queue, reader or iterator. With ``deep``, also those further upstream, and file datasets."""
    parts: Parts = defaultdict(set)
    pending: list[tuple[Ref, str | None]] = [(ref, None) for ref in start]
    seen = set()
    while pending:
        ref, piece = state = pending.pop()
        if state in seen or ref in feeds or ref.node not in graph.nodes:
            continue
        seen.add(state)
        node = graph.nodes[ref.node]
        carriers = graph.carriers(ref)
        if node.is_read:
            part = Part(ref.output, "the record's key" if ref.output == 0 else piece)
            parts[graph.resource(node).name].add(part)
            parts[graph.origin(node.inputs[1]).name].add(part)
        elif node.is_tap:
            parts[graph.resource(node).name].add(Part(ref.output, piece))
            if deep and carriers:
                pending += [(before, piece) for before in carriers]
        elif node.is_dataset and (carriers is None or node.type == "TensorSliceDataset"):
            parts[node.name].add(Part(ref.output, piece))
        elif carriers is not None:
            pending += [(before, piece) for before in carriers]
            pending += [(Ref(name, 0), None) for name in node.controls]
        else:
            piece = _piece(graph, node, ref.output) or piece
            pending += [(before, piece) for before in _content_inputs(graph, node)]
    return dict(parts)


def _content_inputs(graph: Graph, node: Node) -> list[Ref]:
    """A stored height that only shapes the picture is not thereby fetched, and a summary pairs nothing."""
    if node.type in _NO_CONTENT or node.type.endswith("Summary") or node.type.startswith(("QueueSize", "ReaderNum")):
        return []
    if node.type in _CONTENT_FIRST:
        return node.inputs[:1]
    return node.inputs + graph.returns(node) + [Ref(name, 0) for name in node.controls]


def _piece(graph: Graph, node: Node, output: int) -> str | None:
    """A name for the piece of a record that this operation cuts out, if it is one that does."""
    if node.type in PARSERS:
        return quoted(key_at(graph, node, output))
    if node.type.startswith("Parse") and "Sequence" in node.type:
        return f"feature {output + 1}"
    if node.type == "DecodeCSV":
        return f"column {output + 1}"
    if node.type in ("Gather", "GatherV2") and graph.origin(node.inputs[1]).is_dequeue:
        return f"the items of {quoted(node.inputs[0].node)}"
    if node.type in _SLICES or node.type in ("Split", "SplitV"):
        whole = graph.origin(node.inputs[1 if node.type == "Split" else 0])
        while whole.type == "Cast":
            whole = graph.origin(whole.inputs[0])
        if whole.type == "DecodeRaw" or (node.type == "Substr" and whole.is_read and "decode_image" not in node.name):
            start = graph.origin(node.inputs[1]).attrs.get("value") if node.type in _SLICES else None
            return f"the bytes from {start[-1]}" if start else f"slice {output} of {quoted(node.name)}"
    return None


def disjoint(first: Collection[Part], second: Collection[Part]) -> bool:
    """Whether both use something, and nothing is used by both."""
    shared = any(one.overlaps(other) for one in first for other in second)
    return bool(first) and bool(second) and not shared


def pieces_in(parts: Parts) -> set[str]:
    return {part.piece for used in parts.values() for part in used if part.piece}


def describe(graph: Graph, start: Iterable[Ref], feeds: Collection[Ref] = ()) -> str:
    """The names that the record itself gives to what is fetched, such as ``'image'``, or ``""``."""
    parts = parts_used(graph, start, feeds, deep=True)
    names = sorted(pieces_in(parts))
    return ", ".join(names[:4]) + (" and more" if len(names) > 4 else "")
