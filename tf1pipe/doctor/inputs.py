"""Work out from a graph which files it reads, and how."""

from __future__ import annotations

import glob
import os
from typing import Iterable, NamedTuple

from tf1pipe.doctor.dataflow.graph import Graph, Node, Ref
from tf1pipe.doctor.findings import Site
from tf1pipe.doctor.history import History

_KINDS = {"TFRecord": "records", "FixedLengthRecord": "fixed", "TextLine": "lines", "WholeFile": "whole"}
_REARRANGING = {"RandomShuffle", "Reshape", "Squeeze", "ExpandDims", "ReadVariableOp"}


class Name(NamedTuple):
    text: str  # as the script spells it
    path: str
    site: Site | None
    is_pattern: bool = False  # one that matches nothing


class Input(NamedTuple):
    """One reader or file dataset, with the files that it is given."""

    kind: str  # records, fixed, lines or whole
    names: tuple[Name, ...] | None  # None if they are computed as the graph runs
    site: Site | None
    names_site: Site | None = None
    compression: str | None = ""  # None if unknown
    layout: tuple[int, int, int] | None = None  # of fixed-length records: header, record and footer bytes
    graph: int = -1
    node: str = ""
    payload: Ref | None = None
    is_dataset: bool = False
    queue: str = ""  # of its file names
    header_lines: int = 0

    @property
    def subjects(self) -> frozenset[tuple[int, str]]:
        return frozenset((self.graph, name) for name in (self.node, self.queue) if name)


def inputs_in(history: History, graph: Graph, nodes: Iterable[Node]) -> list[Input]:
    found = []
    for node in nodes:
        reader = graph.resource(node) if node.is_read else node
        kind = next((kind for prefix, kind in _KINDS.items() if reader.type.startswith(prefix)), None)
        if node.type == "ReadFile":
            kind = "whole"
        if kind is None or not (node.is_read or node.is_dataset or node.type == "ReadFile"):
            continue
        if node.is_read:
            queue = graph.origin(node.inputs[1])
            sources = [enqueue.inputs[1] for enqueue in graph.enqueues.get(queue.name, [])]
            compression = reader.attrs.get("compression_type") or reader.attrs.get("encoding") or ""
            layout = [reader.attrs.get(f"{part}_bytes") for part in ("header", "record", "footer")]
            layout = [None] if reader.attrs.get("hop_bytes") else layout
            names_site = queue.site
        else:
            sources, names_site = node.inputs[:1], node.site
            given = node.inputs[5:6] if kind == "fixed" else node.inputs[1:2]
            compression = graph.constant(given[0]) if given else ""
            layout = [graph.constant(ref) for ref in node.inputs[1:4]] if kind == "fixed" else [None]
        names = _names(history, graph, sources) if sources else None
        found.append(
            Input(
                kind,
                None if names is None else tuple(names),
                reader.site,
                names[0].site if names else names_site,
                compression,
                None if None in layout else (layout[0], layout[1], layout[2]),  # type: ignore[arg-type]
                graph.number,
                node.name,
                (node.name, 1 if node.is_read else 0),
                node.is_dataset,
                queue.name if node.is_read else "",
                reader.attrs.get("skip_header_lines", 0),
            )
        )
    return found


def name_of(text: str, cwd: str | None, site: Site | None) -> Name:
    return Name(text, text if "://" in text else os.path.join(cwd or "", text), site)


def _names(history: History, graph: Graph, sources: list[Ref]) -> list[Name] | None:
    names: list[Name] = []
    cwd = history.state["cwd"]
    pending, seen = sources[::-1], set()
    while pending:
        ref = pending.pop()
        if ref in seen:
            continue
        seen.add(ref)
        node, carriers = graph.nodes[ref[0]], graph.carriers(ref)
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
    return names


def _rearranged(graph: Graph, node: Node) -> list[Ref]:
    if node.type in _REARRANGING or (node.type.startswith("Gather") and graph.origin(node.inputs[1]).is_dequeue):
        return node.inputs[:1]
    if node.type.startswith(("Variable", "VarHandle")):
        return [user.inputs[1] for user in graph.consumers[node.name] if user.type.startswith("Assign")][:1]
    return node.inputs if node.type == "Pack" else []


def _expand(pattern: Name, cwd: str | None, site: Site | None) -> list[Name]:
    matches = sorted(glob.glob(os.path.join(glob.escape(cwd or ""), pattern.text)))
    shown = [path if os.path.isabs(pattern.text) else os.path.relpath(path, cwd) for path in matches]
    return [Name(text, path, site) for text, path in zip(shown, matches)] or [Name(*pattern[:2], site, True)]
