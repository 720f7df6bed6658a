"""A session's pipeline as stages and arrows, from the files to the fetches."""

from __future__ import annotations

import os
import re

from tf1pipe.doctor.dataflow.graph import Node
from tf1pipe.doctor.dataflow.lineage import describe, parts_used
from tf1pipe.doctor.examine import Examiner
from tf1pipe.doctor.history import Session, Step
from tf1pipe.errors import counted, printable
from tf1pipe.observe.events import Site

_UNINTERESTING = {"Optimize", "Model", "Options", "FlatMap", "TensorSlice"}


def lane_of(step: Step) -> str:
    """Runs from one line share a lane if they take the same parts, even where each has new operations."""
    parts = parts_used(step.graph, step.outputs, step.feeds) if step.taps else {}
    resources = sorted(step.graph.resource(tap).name for tap in step.taps)
    taken = [(name, sorted(f"{part.output} {part.piece}" for part in parts.get(name, ()))) for name in resources]
    return f"fetch {step.site} {taken}"


def label_of(step: Step) -> str:
    if step.taps:
        return describe(step.graph, step.outputs, step.feeds) or printable(", ".join(step.roots[:2]))
    if step.enqueues:
        return "enqueue"
    if step.initializers or all("init" in name for name in step.roots):
        return "initialise"
    return printable(", ".join(step.roots[:2]))


def short(site: Site | None) -> str:
    return f"{printable(os.path.basename(site.file))}:{site.line}" if site else ""


class Diagram:
    def __init__(self, session: Session, examiner: Examiner) -> None:
        self._session, self._graph, self._examiner = session, session.graph, examiner
        self.stages: dict[str, dict[str, object]] = {}
        self.arrows: dict[tuple[str, str], None] = {}
        for step in session.steps:
            if (step.taps or step.enqueues) and lane_of(step) not in self.stages:
                self._step(step)
        for runner in session.runners:
            self._queue(self._graph.nodes[runner.queue])

    def _add(self, key: str, kind: str, title: str, detail: str, site: Site | None, **more: object) -> bool:
        new = key not in self.stages
        if new:
            stage = {"id": key, "kind": kind, "title": printable(title), "detail": detail, "site": short(site)}
            self.stages[key] = {**stage, **more}
        return new

    def _step(self, step: Step) -> None:
        lane = lane_of(step)
        self._add(lane, "fetch" if step.taps else "feed", label_of(step), "" if step.main else "in a thread", step.site)
        self._draw_on(step.taps, lane)
        for enqueue in step.enqueues:
            self.arrows[lane, self._queue(self._graph.origin(enqueue.inputs[0]))] = None

    def _draw_on(self, taps: list[Node], consumer: str) -> None:
        for tap in taps:
            resource = self._graph.resource(tap)
            if tap.is_dequeue:
                self._queue(resource)
            elif tap.is_read:
                self._add(resource.name, "reader", re.sub(r"V\d$", "", resource.type), "", resource.site)
                queue = self._queue(self._graph.origin(tap.inputs[1]))
                self.arrows[queue, resource.name] = None
                self._files(tap, f"runner {queue}" if f"runner {queue}" in self.stages else queue)
            else:
                self._iterator(tap, resource)
            self.arrows[resource.name, consumer] = None

    def _queue(self, queue: Node) -> str:
        capacity, floor = queue.capacity, queue.floor
        detail = f"shuffles, keeps {floor}" if "Shuffle" in queue.type else "first in, first out"
        if not self._add(queue.name, "queue", queue.name, detail, queue.site, capacity=capacity, floor=floor):
            return queue.name
        started = [runner for runner in self._session.runners if runner.queue == queue.name]
        ops = started[0].roots if started else self._graph.runners.get(queue.name)
        if ops:
            failures = [one.time for one in self._examiner.history.failures if one.source in started]
            times = {"started": started[0].time if started else None, "failed": min(failures, default=None)}
            key = f"runner {queue.name}"
            self._add(key, "runner", counted(len(ops), "thread"), "", started[0].site if started else None, **times)
            self.arrows[key, queue.name] = None
            self._draw_on(self._graph.taps(ops), key)
        return queue.name

    def _iterator(self, tap: Node, iterator: Node) -> None:
        nodes = self._graph.reach(self._graph.datasets_of(tap))
        kinds = [
            re.sub(r"Dataset(V\d)?$", "", node.type) for node in nodes[::-1] if node.is_dataset and "|" not in node.name
        ]
        chain = ", ".join(dict.fromkeys(kind.lower() for kind in kinds if kind not in _UNINTERESTING))
        self._add(iterator.name, "iterator", iterator.name, chain, iterator.site)
        for node in nodes:
            self._files(node, iterator.name)

    def _files(self, node: Node, consumer: str) -> None:
        key = (self._graph.number, node.name)
        given = self._examiner.inputs.get(key)
        if given is None:
            return
        names, count = given.names or (), self._examiner.counts.get(key)
        title = os.path.basename(names[0].text) if len(names) == 1 else counted(len(names), "file")
        detail = "" if count is None else counted(count, "record")
        stage = f"files {consumer} {title}"
        self._add(stage, "files", title if given.names is not None else "named as it runs", detail, given.names_site)
        self.arrows[stage, consumer] = None
