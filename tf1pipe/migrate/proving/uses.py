"""Whether the lines that a patch leaves untouched get the same values of the input as before."""

from __future__ import annotations

from collections import defaultdict
from typing import AbstractSet, Mapping, NamedTuple, Sequence

from tf1pipe.doctor.history import History
from tf1pipe.doctor.statements import text_at
from tf1pipe.migrate.proving.evidence import Column, Unproved
from tf1pipe.observe.events import Ref, Site


class Use(NamedTuple):
    """A tensor as one input of an operation, or as one fetch of a run."""

    statement: str  # the user's text, which stays the same wherever a patch moves it
    taker: str
    position: int


Uses = Mapping[str, AbstractSet[Use]]  # by tensor


def uses_in(history: History, graph: int) -> Uses:
    """The source files must read as they did in that run."""
    uses: dict[str, set[Use]] = defaultdict(set)
    texts: dict[Site, str] = {}

    def add(site: Site | None, taker: str, refs: Sequence[Ref]) -> None:
        if site is None:
            return
        if site not in texts:
            texts[site] = " ".join(text_at(site).split())
        for position, ref in enumerate(refs):
            uses[f"{ref.node}:{ref.output}"].add(Use(texts[site], taker, position))

    nodes = history.graphs[graph].nodes if graph in history.graphs else {}  # the script may have been killed
    for node in nodes.values():
        if "|" not in node.name:  # which is inside a function
            add(node.site, node.type, node.inputs)
    for step in history.steps.values():
        if step.graph.number == graph:
            add(step.site, "fetch", step.fetches)
    return dict(uses)


def check_uses(old: Sequence[Column], new: Sequence[Column], before: Uses, after: Uses) -> None:
    """Raise if a statement that took an old value now takes anything but its twin."""
    present = {use for uses in after.values() for use in uses}
    for number, (column, twin) in enumerate(zip(old, new), 1):
        lost = (_uses_of(column, before) & present) - _uses_of(twin, after)
        if lost:
            raise Unproved(f"'{min(lost).statement}' no longer gets value {number} of the input")


def _uses_of(column: Column, uses: Uses) -> set[Use]:
    return {use for tensor in column.tensors for use in uses.get(tensor, ())}
