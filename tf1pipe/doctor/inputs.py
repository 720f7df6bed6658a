"""Work out from a graph which files it reads, and how."""

from __future__ import annotations

import glob
import os
from typing import Iterable, NamedTuple

from tf1pipe.doctor.dataflow.graph import Graph, Node, NodeKey
from tf1pipe.doctor.history import History
from tf1pipe.observe.events import Ref, Site

_KINDS = {"TFRecord": "records", "FixedLengthRecord": "fixed", "TextLine": "lines", "WholeFile": "whole"}
_REARRANGING = {"RandomShuffle", "Reshape", "Squeeze", "ExpandDims", "ReadVariableOp"}


class Name(NamedTuple):
    text: str  # as the script spells it
    path: str
    site: Site | None
    is_pattern: bool = False  # one that matches nothing


class FixedLength(NamedTuple):
    """A file of records of one size. All three are in bytes."""

    header: int
    record: int
    footer: int

    def records_in(self, file_size: int) -> int:
        return max(file_size - self.header - self.footer, 0) // max(self.record, 1)


class Input(NamedTuple):
    """One reader or file dataset, with the files that it is given."""

    kind: str  # records, fixed, lines or whole
    names: tuple[Name, ...] | None  # None if they are computed as the graph runs
    site: Site | None
    names_site: Site | None = None
    compression: str | None = ""  # None if unknown
    layout: FixedLength | None = None  # only for the fixed kind, and only if known
    graph: int = -1  # for a file that is read outside any graph
    node: str = ""
    payload: Ref | None = None
    is_dataset: bool = False
    queue: str = ""  # of its file names
    header_lines: int = 0

    @property
    def is_in_a_graph(self) -> bool:
        return self.graph >= 0

    @property
    def subjects(self) -> frozenset[NodeKey]:
        return frozenset((self.graph, name) for name in (self.node, self.queue) if name)


def inputs_in(history: History, graph: Graph, nodes: Iterable[Node]) -> list[Input]:
    found = []
    for node in nodes:
        kind = _kind_of(graph, node)
        if kind and node.is_read:
            found.append(_reader_input(history, graph, node, kind))
        elif kind:
            found.append(_dataset_input(history, graph, node, kind))
    return found


def _kind_of(graph: Graph, node: Node) -> str | None:
    """None unless the operation reads files."""
    if node.type == "ReadFile":
        return "whole"
    if not node.is_read and not node.is_dataset:
        return None
    reader = graph.resource(node) if node.is_read else node
    return next((kind for prefix, kind in _KINDS.items() if reader.type.startswith(prefix)), None)


def _reader_input(history: History, graph: Graph, read: Node, kind: str) -> Input:
    reader, queue = graph.resource(read), graph.origin(read.inputs[1])
    names = _names(history, graph, [enqueue.inputs[1] for enqueue in graph.enqueues.get(queue.name, [])])
    sizes = [reader.attrs.get(f"{part}_bytes") for part in FixedLength._fields]
    return Input(
        kind=kind,
        names=names,
        site=reader.site,
        names_site=names[0].site if names else queue.site,
        compression=reader.attrs.get("compression_type") or reader.attrs.get("encoding") or "",
        layout=None if reader.attrs.get("hop_bytes") else _layout(sizes),
        graph=graph.number,
        node=read.name,
        payload=Ref(read.name, 1),
        queue=queue.name,
        header_lines=reader.attrs.get("skip_header_lines", 0),
    )


def _dataset_input(history: History, graph: Graph, node: Node, kind: str) -> Input:
    """Also for ``tf.read_file``, which takes its name in the same way."""
    names = _names(history, graph, node.inputs[:1])
    compression = node.inputs[5:6] if kind == "fixed" else node.inputs[1:2]
    return Input(
        kind=kind,
        names=names,
        site=node.site,
        names_site=names[0].site if names else node.site,
        compression=graph.constant(compression[0]) if compression else "",
        layout=_layout([graph.constant(ref) for ref in node.inputs[1:4]]) if kind == "fixed" else None,
        graph=graph.number,
        node=node.name,
        payload=Ref(node.name, 0),
        is_dataset=node.is_dataset,
    )


def _layout(sizes: list[int | None]) -> FixedLength | None:
    return None if None in sizes else FixedLength._make(sizes)


def name_of(text: str, cwd: str | None, site: Site | None) -> Name:
    return Name(text, text if "://" in text else os.path.join(cwd or "", text), site)


def _names(history: History, graph: Graph, origins: list[Ref]) -> tuple[Name, ...] | None:
    """The file names that reach these outputs, or None if they are computed as the graph runs."""
    if not origins:
        return None
    names: list[Name] = []
    cwd = history.state.cwd
    pending, seen = origins[::-1], set()
    while pending:
        ref = pending.pop()
        if ref in seen:
            continue
        seen.add(ref)
        node, carriers = graph.nodes[ref.node], graph.carriers(ref)
        fed = history.fed_names.get((graph.number, node.name))
        if fed is not None:
            names += [name_of(text, cwd, site) for text, site in fed.items()]
        elif node.type == "Const" and node.attrs["value"] is not None:
            names += [name_of(text, cwd, node.site) for text in node.attrs["value"] if isinstance(text, str)]
        elif node.type == "MatchingFiles":
            patterns = _names(history, graph, node.inputs)
            if patterns is None or any("://" in pattern.text for pattern in patterns):
                return None
            names += [name for pattern in patterns for name in _expand(pattern, cwd, node.site)]
        else:
            before = carriers if carriers is not None else _rearranged(graph, node)
            if not before or node.type == "FilterDataset":
                return None
            pending += before[::-1]
    return tuple(names)


def _rearranged(graph: Graph, node: Node) -> list[Ref]:
    if node.type in _REARRANGING or (node.type.startswith("Gather") and graph.origin(node.inputs[1]).is_dequeue):
        return node.inputs[:1]
    if node.is_variable:
        return [user.inputs[1] for user in graph.consumers[node.name] if user.is_assignment][:1]
    return node.inputs if node.type == "Pack" else []


def _expand(pattern: Name, cwd: str | None, site: Site | None) -> list[Name]:
    matches = sorted(glob.glob(os.path.join(glob.escape(cwd or ""), pattern.text)))
    if not matches:
        return [pattern._replace(site=site, is_pattern=True)]
    shown = [path if os.path.isabs(pattern.text) else os.path.relpath(path, cwd) for path in matches]
    return [Name(text, path, site) for text, path in zip(shown, matches)]
