"""The script's graph as plain data, and how values move through its queues, iterators and functions."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, Collection, Iterable, NamedTuple, Tuple

from tf1pipe.doctor.findings import Site

# An output of an operation. For a dataset, the index counts the components of its elements.
Ref = Tuple[str, int]

FORWARDING = {
    "Identity",
    "StopGradient",
    "Snapshot",
    "Switch",
    "RefSwitch",
    "Enter",
    "RefEnter",
    "Print",
    "EnsureShape",
}


class Node(NamedTuple):
    name: str  # "function|name" inside a function
    type: str
    inputs: list[Ref]
    controls: list[str]
    attrs: dict[str, Any]
    site: Site | None

    @property
    def is_queue(self) -> bool:
        return self.type.endswith(("Queue", "QueueV2"))

    @property
    def is_enqueue(self) -> bool:
        return self.type.startswith("QueueEnqueue")

    @property
    def is_dequeue(self) -> bool:
        return self.type.startswith("QueueDequeue")

    @property
    def is_read(self) -> bool:
        return self.type.startswith("ReaderRead")

    @property
    def is_get_next(self) -> bool:
        return self.type.startswith("IteratorGetNext")

    @property
    def is_tap(self) -> bool:
        """Whether running it consumes records."""
        return self.is_dequeue or self.is_read or self.is_get_next

    @property
    def is_dataset(self) -> bool:
        return self.type.rstrip("V234").endswith("Dataset")

    @property
    def functions(self) -> list[str]:
        values = [item for value in self.attrs.values() for item in (value if isinstance(value, list) else [value])]
        return [value["function"] for value in values if isinstance(value, dict)]


class Graph:
    def __init__(self, number: int) -> None:
        self.number = number
        self.nodes: dict[str, Node] = {}
        self.order: dict[str, int] = {}  # as built, so an operation comes after its inputs
        self.consumers: dict[str, list[Node]] = defaultdict(list)
        self.enqueues: dict[str, list[Node]] = defaultdict(list)
        self.runners: dict[str, list[str]] = {}  # the registered ones, by queue
        self.local_variables: list[str] = []
        self.datasets: dict[str, list[str]] = defaultdict(list)  # those given to each iterator so far
        self._functions: dict[str, tuple[list[Ref], list[Ref]]] = {}
        self._arguments: dict[Ref, list[Ref]] = defaultdict(list)
        self._calls: dict[str, list[str]] = {}

    def extend(self, event: dict[str, Any]) -> None:
        fresh = [
            Node(name, kind, refs(inputs), controls, attrs, Site.of(site))
            for name, kind, inputs, controls, attrs, site in event["nodes"]
        ]
        self.nodes.update((node.name, node) for node in fresh)
        self.order.update((node.name, index) for index, node in enumerate(fresh, len(self.order)))
        self._functions.update((name, (refs(ends[0]), refs(ends[1]))) for name, ends in event["functions"].items())
        self.runners.update(event["runners"])
        self.local_variables = event["local_variables"]
        for node in fresh:
            for name, _ in node.inputs:
                self.consumers[name].append(node)
            if node.type != "Const":
                self._bind(node)
        for node in fresh:
            if node.is_enqueue:
                self.enqueues[self.origin(node.inputs[0]).name].append(node)
        for iterator, dataset in event["one_shot"].items():
            if iterator in self.nodes and dataset in self.nodes:
                self.datasets[iterator] = [dataset]

    def _bind(self, node: Node) -> None:
        called = self._calls[node.name] = [name for name in node.functions if name in self._functions]
        for function in called:
            arguments = self._functions[function][0]
            if not node.is_dataset:
                given = node.inputs[len(node.inputs) - len(arguments) :]
            elif "Targuments" in node.attrs:
                captured = node.inputs[1 : 1 + len(node.attrs["Targuments"])]
                given = [(self.origin(node.inputs[0]).name, at) for at in range(len(arguments) - len(captured))]
                given += captured
            else:
                given = []
            for argument, value in zip(arguments, given):
                self._arguments[argument].append(value)

    def origin(self, ref: Ref) -> Node:
        """The operation behind a handle or a constant, past any that only forward it."""
        node = self.nodes[ref[0]]
        while node.type in FORWARDING or self._arguments.get(ref):
            ref = node.inputs[0] if node.type in FORWARDING else self._arguments[ref][0]
            node = self.nodes[ref[0]]
        return node

    def constant(self, ref: Ref) -> Any:
        """The first value of a constant, or None."""
        node = self.origin(ref)
        return (node.attrs.get("value") or [None])[0] if node.type == "Const" else None

    def resource(self, tap: Node) -> Node:
        """The queue, reader or iterator that a tap draws on."""
        return self.origin(tap.inputs[0])

    def queue_of(self, tap: Node) -> Node | None:
        """The queue that a tap can wait on."""
        return None if tap.is_get_next else self.origin(tap.inputs[1 if tap.is_read else 0])

    def datasets_of(self, tap: Node) -> list[str]:
        iterator = self.resource(tap)
        if iterator.type.startswith("IteratorFromStringHandle"):
            return [dataset for datasets in self.datasets.values() for dataset in datasets]
        return self.datasets.get(iterator.name, [])

    def returns(self, node: Node) -> list[Ref]:
        return [ref for function in self._calls.get(node.name, ()) for ref in self._functions[function][1]]

    def carriers(self, ref: Ref) -> list[Ref] | None:
        """Where the value at ``ref`` was before being passed along, or None if it is computed there."""
        node, index = self.nodes[ref[0]], ref[1]
        if node.type in FORWARDING:
            return node.inputs[:1]
        if node.is_dequeue:
            return [enqueue.inputs[1 + index] for enqueue in self.enqueues.get(self.resource(node).name, [])]
        if node.is_get_next:
            return [(dataset, index) for dataset in self.datasets_of(node)]
        return self._dataset_carriers(node, index) if node.is_dataset else self._arguments.get(ref)

    def _dataset_carriers(self, node: Node, index: int) -> list[Ref] | None:
        returned = self.returns(node)
        if "FlatMap" in node.type or "Interleave" in node.type:
            return [(self.origin(ref).name, index) for ref in returned]
        if "Map" in node.type:
            return returned[index : index + 1]
        if node.type in ("TensorSliceDataset", "TensorDataset"):
            return node.inputs[index : index + 1]
        parents = [parent for parent in map(self.origin, node.inputs) if parent.is_dataset]
        if node.type == "ZipDataset":
            return [(parent.name, at) for parent in parents for at in range(self._width(parent))][index : index + 1]
        return [(parent.name, index) for parent in parents] or None

    def _width(self, dataset: Node) -> int:
        return len(dataset.attrs.get("output_shapes") or [None])

    def reach(self, start: Iterable[str], feeds: Collection[Ref] = (), deep: bool = False) -> list[Node]:
        """What must run for ``start``; with ``deep``, also whatever fills the queues and iterators on the way."""
        pending = [name for name in dict.fromkeys(start) if name in self.nodes]
        seen, found = set(pending), []
        while pending:
            node = self.nodes[pending.pop()]
            found.append(node)
            before = [ref[0] for ref in node.inputs + self.returns(node) if ref not in feeds] + node.controls
            if deep and node.is_tap:
                queue = self.queue_of(node)
                before += [op.name for op in self.enqueues.get(queue.name, [])] if queue else self.datasets_of(node)
            if deep and node.type.startswith(("Variable", "VarHandle")) and node.attrs.get("dtype") == "string":
                before += [user.name for user in self.consumers.get(node.name, []) if user.type.startswith("Assign")]
            for name in before:
                if name not in seen and name in self.nodes:
                    seen.add(name)
                    pending.append(name)
        return found

    def taps(self, start: Iterable[str]) -> list[Node]:
        return [node for node in self.reach(start) if node.is_tap]


def refs(pairs: Iterable[Any]) -> list[Ref]:
    return [(name, index) for name, index in pairs]
