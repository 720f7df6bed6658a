"""Parts of one example that travel through separate queues or datasets, and so can drift apart."""

from __future__ import annotations

import itertools
import os
import re
from typing import Any, Iterator, Mapping, NamedTuple

from tf1pipe.doctor.dataflow.graph import Graph, Node, Ref
from tf1pipe.doctor.dataflow.lineage import describe, disjoint, parts_used
from tf1pipe.doctor.dataflow.supply import Counts, length_of
from tf1pipe.doctor.findings import Finding, Site, at, quoted
from tf1pipe.doctor.history import History, Session
from tf1pipe.doctor.inputs import Input
from tf1pipe.doctor.rules.streams import Disorder, disorder_in, name_of

_MOST_MARKED = 300  # more steps than a trace shows
_ANSWERS = re.compile(r"label|lbl|mask|seg|annot|target|truth|(?<![a-z])gt(?![a-z])")


class _Branch(NamedTuple):
    """One of the streams that meet in a run, a batch or a zip."""

    head: Node  # a tap or a dataset
    outputs: list[Ref]


def find(history: History, inputs: Mapping[tuple[int, str], Input], counts: Counts) -> Iterator[Finding]:
    for session in history.sessions.values():
        graph = session.graph
        for branches, threads, together in _meetings(session):
            for first, second in itertools.combinations(branches[:12], 2):
                found = _compare(graph, first, second, threads, together, inputs, counts)
                if found:
                    heads = {first.head.name, second.head.name}
                    both = [
                        step
                        for step in session.steps[:_MOST_MARKED]
                        if heads <= {node.name for node in step.pipeline()}
                    ]
                    yield found._replace(steps=frozenset(step.number for step in both if found.severity == "error"))


def _meetings(session: Session) -> Iterator[tuple[list[_Branch], int, bool]]:
    """Each place where streams meet, with the number of threads that pair them up there."""
    graph = session.graph
    overall: dict[str, _Branch] = {}
    seen: set[Any] = set()
    nodes: dict[str, Node] = {}
    for step in session.steps:
        key = frozenset(tap.name for tap in step.taps)
        branches = _branches(graph, step.roots, step.feeds, step.outputs) if key else []
        for branch in branches:
            known = overall.setdefault(branch.head.name, _Branch(branch.head, []))
            known.outputs.extend(ref for ref in branch.outputs if ref not in known.outputs)
        if key and key not in seen:
            seen.add(key)
            nodes.update((node.name, node) for node in step.pipeline())
            yield branches, 1, True
    for node in nodes.values():
        if node.is_enqueue:
            threads = graph.runners.get(graph.origin(node.inputs[0]).name, []).count(node.name)
            yield _branches(graph, [node.name], (), node.inputs[1:]), threads, True
        elif node.type == "ZipDataset":
            parents = [graph.origin(ref) for ref in node.inputs]
            widths = [len(parent.attrs.get("output_shapes") or [None]) for parent in parents]
            yield [_Branch(p, [(p.name, i) for i in range(width)]) for p, width in zip(parents, widths)], 1, True
    yield [branch for branch in overall.values() if not branch.head.is_get_next], 1, False


def _branches(graph: Graph, roots: list[str], feeds: Any, outputs: list[Ref]) -> list[_Branch]:
    """For each tap, the last values that depend on it alone, since they show which of its parts are used."""
    nodes = sorted(graph.reach(roots, feeds), key=lambda node: graph.order[node.name])
    behind: dict[str, frozenset[str]] = {}
    for node in nodes:
        before = [behind.get(ref[0], frozenset()) for ref in node.inputs if ref not in feeds]
        before += [behind.get(name, frozenset()) for name in node.controls]
        behind[node.name] = frozenset({node.name}) if node.is_tap else frozenset().union(*before)
    ends = outputs + [
        ref for node in nodes if len(behind[node.name]) > 1 and node.type != "Merge" for ref in node.inputs
    ]
    return [
        _Branch(tap, [ref for ref in dict.fromkeys(ends) if behind.get(ref[0]) == {tap.name}])
        for tap in nodes
        if tap.is_tap
    ]


def _compare(
    graph: Graph,
    first: _Branch,
    second: _Branch,
    threads: int,
    together: bool,
    inputs: Mapping[tuple[int, str], Input],
    counts: Counts,
) -> Finding | None:
    parts = [parts_used(graph, branch.outputs, deep=True) for branch in (first, second)]
    names = [describe(graph, branch.outputs) or quoted(branch.head.name) for branch in (first, second)]
    shared = [name for name in parts[0] if name in parts[1]]
    site = second.head.site
    pipelines = [graph.reach([branch.head.name], deep=True) for branch in (first, second)]
    competing = [name for name in shared if not graph.nodes[name].is_dataset]
    if competing:
        if not all(disjoint(parts[0][name], parts[1][name]) for name in competing):
            return None
        source = name_of(graph.nodes[competing[0]])
        if graph.resource(first.head) == graph.resource(second.head):
            message = f"{names[0]}{at(first.head.site)} and {names[1]} are taken from {source} by two separate calls"
            fix = "Make the call once, and unpack its result:\nimage, label = iterator.get_next()  # or read, dequeue"
            return (
                Finding("split-fetch", site, f"{message}, so they belong to different records.", fix)
                if together
                else None
            )
        if not together and not (first.head.is_dequeue and second.head.is_dequeue):
            return None
        message = (
            f"{names[0]}{at(first.head.site)} and {names[1]} each draw on {source} separately. Each takes records "
            "that the other never sees, so they do not match even within one run."
        )
        return Finding(
            "split-queues",
            site,
            message,
            "Batch them in one call:\nimages, labels = tf.train.batch([image, label], batch_size)",
        )
    files = [_whole_files(graph, pipeline, inputs) for pipeline in pipelines]
    # In separate runs, two inputs are most often a training and a test set. Only their names can say otherwise.
    if not all(parts) or not (together or (all(files) and _names_answers(files))):
        return None
    if not all(any(map(_holds_records, pipeline)) for pipeline in pipelines):  # one is noise, made as it runs
        return None
    disorder = [disorder_in(graph, pipeline) for pipeline in pipelines]
    racing = [reason for reasons in disorder for reason in reasons if reason.seed is None]
    if threads > 1:
        racing.append(Disorder(f"{threads} threads read the two at once", None, None))
    if not racing and [reason.seed for reason in disorder[0]] == [reason.seed for reason in disorder[1]]:
        return None
    severity = _are_halves(graph, parts, pipelines, inputs, counts)
    if severity is None or (severity == "warning" and not together):
        return None
    reason = (racing or disorder[0] or disorder[1])[0]
    heads = [_source_site(pipeline) for pipeline in pipelines]
    message = (
        f"{names[0]}{at(heads[0])} and {names[1]}{at(heads[1])} come from separate inputs and are paired by position, "
        f"but {reason.text}{at(reason.site)}, so they drift apart."
    )
    fix = (
        "Keep each pair together from the start, in one record or one producer:\n"
        "image_file, label = tf.train.slice_input_producer([image_files, labels])\n"
        "Or give both inputs shuffle=False, and pair them with num_threads=1."
    )
    return Finding("split-queues", heads[1] or site, message, fix, severity)


def _holds_records(node: Node) -> bool:
    return node.is_read or node.is_dataset or "EnqueueMany" in node.type or node.type in ("Placeholder", "PyFunc")


def _whole_files(graph: Graph, pipeline: list[Node], inputs: Mapping[tuple[int, str], Input]) -> list[str]:
    given = [inputs[graph.number, node.name] for node in pipeline if (graph.number, node.name) in inputs]
    return [name.text for one in given if one.kind == "whole" for name in one.names or ()]


def _source_site(pipeline: list[Node]) -> Site | None:
    sources = [node for node in pipeline if node.is_queue or node.is_dataset]
    return next((node.site for node in sources[::-1] if node.site), None)


def _are_halves(
    graph: Graph, parts: list[Any], pipelines: list[list[Node]], inputs: Mapping[tuple[int, str], Input], counts: Counts
) -> str | None:
    """How sure it is that two inputs hold halves of the same examples, unlike a training and a test set."""
    pieces = [{piece for used in side.values() for _, piece in used if piece} for side in parts]
    given = [[inputs[graph.number, n.name] for n in nodes if (graph.number, n.name) in inputs] for nodes in pipelines]
    sizes = [_size(graph, nodes, side, counts) for nodes, side in zip(pipelines, given)]
    widths = [max(len(used) for used in side.values()) for side in parts]
    if pieces[0] & pieces[1] or min(widths) > 1 or (all(sizes) and sizes[0] != sizes[1]):
        return None
    files = [[name.text for one in side for name in one.names or ()] for side in given]
    kinds = [{one.kind for one in side} for side in given]
    if any(pieces) or kinds[0] != kinds[1]:
        return "error" if all(sizes) or all(pieces) or any(kinds) else "warning"
    if not files[0]:  # two lists held in the graph: the same list twice is a way to draw random pairs
        lists = [[node.attrs for node in nodes if node.type == "Const" and node.attrs["shape"]] for nodes in pipelines]
        return "error" if all(sizes) and lists[0] != lists[1] else None
    if files[0] == files[1]:
        return None
    stems = [[os.path.splitext(os.path.basename(name))[0] for name in side] for side in files]
    numbered = [[re.findall(r"\d+", stem) or stem for stem in side] for side in stems]
    # Two sets of pictures that are batched and shuffled apart may be unpaired on purpose, as in style transfer.
    apart = all(any(node.is_queue and "Shuffle" in node.type for node in nodes) for nodes in pipelines)
    paired = not apart or _names_answers(files)
    return "error" if numbered[0] == numbered[1] and paired else "warning"


def _names_answers(files: list[list[str]]) -> bool:
    """Whether one list of files, by its names, holds the answers to the other."""
    words = [set(_ANSWERS.findall(" ".join(side[:20]).lower())) for side in files]
    return words[0] != words[1]


def _size(graph: Graph, pipeline: list[Node], given: list[Input], counts: Counts) -> int | None:
    if given:
        return counts.get((graph.number, given[0].node))
    lists = [node for node in pipeline if node.type in ("QueueEnqueueManyV2", "TensorSliceDataset")]
    return length_of(graph, lists[-1]) if lists else None
