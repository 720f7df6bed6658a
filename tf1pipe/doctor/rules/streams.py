"""What the rules on pairing share: naming a stream of records, and finding what reorders it."""

from __future__ import annotations

from typing import NamedTuple

from tf1pipe.doctor.dataflow.graph import Graph, Node
from tf1pipe.doctor.dataflow.supply import length_of
from tf1pipe.doctor.findings import at, quoted
from tf1pipe.errors import counted
from tf1pipe.observe.events import Site


def name_of(resource: Node) -> str:
    if resource.is_queue:
        kind = "queue"
    elif "Reader" in resource.type:
        kind = "reader"
    else:
        kind = "iterator"
    return f"the {kind} {quoted(resource.name)}{at(resource.site)}"


class Disorder(NamedTuple):
    text: str
    site: Site | None
    seed: tuple[int | None, ...] | None  # None if the order cannot be repeated


def disorder_in(graph: Graph, pipeline: list[Node]) -> list[Disorder]:
    """Whatever changes the order of records on their way."""
    found = []
    for node in pipeline:
        seed = (node.attrs.get("seed"), node.attrs.get("seed2"))
        if node.type == "RandomShuffle":
            enqueue = next((op for op in pipeline if op.is_enqueue and node in graph.reach([op.name])), None)
            if enqueue and "Many" in enqueue.type and length_of(graph, enqueue) != 1:
                found.append(Disorder("one is shuffled on its own", node.site, seed if any(seed) else None))
        elif node.type.startswith("Shuffle") and node.is_dataset:
            seeds = tuple(graph.constant(ref) for ref in node.inputs[1:4])
            found.append(Disorder("one is shuffled on its own", node.site, seeds if seeds[1:] != (0, 0) else None))
        elif node.is_queue and "Shuffle" in node.type:
            found.append(Disorder("one goes through its own shuffling queue", node.site, None))
        elif node.is_queue and len(graph.runners.get(node.name, ())) > 1:
            found.append(
                Disorder(f"{counted(len(graph.runners[node.name]), 'thread')} fill one queue", node.site, None)
            )
    return found
