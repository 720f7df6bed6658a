"""The runs to step through: the first ones singly, and the rest summed up, so that a long job's page stays small."""

from __future__ import annotations

import functools
from collections import Counter
from typing import Any, Dict, Sequence

from tf1pipe.doctor.dataflow.graph import Graph, Node
from tf1pipe.doctor.dataflow.supply import Supply, supply_of
from tf1pipe.doctor.examine import Examiner
from tf1pipe.doctor.findings import Finding
from tf1pipe.doctor.history import Step, TracedRun
from tf1pipe.doctor.trace_page.diagram import label_of, lane_of, short
from tf1pipe.errors import printable

_MOST_SINGLE_RUNS = 240
_MOST_SUMMARIES = 40

Entry = Dict[str, Any]  # a JSON object, as page.js reads it


def timeline(examiner: Examiner, findings: Sequence[Finding], stopped: bool) -> list[Entry]:
    history, maker = examiner.history, _EntryMaker(examiner, findings)
    entries = [maker.single(run) for run in history.traced[:_MOST_SINGLE_RUNS]]
    entries += maker.summaries()[:_MOST_SUMMARIES]
    if stopped:
        for flight in history.flights:
            seconds = round(history.now - flight.start, 2)
            entries.append(maker.entry(flight.step, "blocked", history.now, seconds=seconds))
    return sorted(entries, key=lambda entry: entry["time"])


class _EntryMaker:
    def __init__(self, examiner: Examiner, findings: Sequence[Finding]) -> None:
        self._examiner = examiner
        self._findings = findings
        # Each takes a walk through the graph, and a step can have hundreds of runs.
        self._lane = functools.lru_cache(None)(lane_of)
        self._label = functools.lru_cache(None)(label_of)
        self._taken: Counter[tuple[int, str]] = Counter()  # by session, and queue, reader or iterator
        self._shown: Counter[Step] = Counter()

    def entry(self, step: Step, kind: str, time: float, **fields: object) -> Entry:
        return {
            "kind": kind,
            "session": step.session.number,
            "lane": self._lane(step),
            "label": self._label(step),
            "site": short(step.site),
            "source": step.site.source[:200] if step.site else "",
            "time": time,
            "codes": [finding.code for finding in self._findings if step.number in finding.steps],
            "fills": step.session.fills,
            **fields,
        }

    def single(self, run: TracedRun) -> Entry:
        step = run.step
        fields = {"seconds": round(run.end - run.start, 5), "fills": run.fills}
        if run.failure:
            return self.entry(step, "error", run.end, error=run.failure.error, cause=run.failure.cause, **fields)
        self._shown[step] += 1
        for node in step.initializers:
            self._taken[step.session.number, step.graph.origin(node.inputs[1]).name] = 0
        took = [self._take(step, tap) for tap in step.taps]
        return self.entry(step, "run", run.end, took=took, values=list(map(printable, run.values)), **fields)

    def summaries(self) -> list[Entry]:
        """One for each lane, of the runs that have not been shown singly."""
        history = self._examiner.history
        ends = {streak.step: streak.end for streak in history.streaks}
        by_lane: dict[tuple[int, str], Entry] = {}
        for step in history.steps.values():
            if step.runs > self._shown[step]:
                key = (step.session.number, self._lane(step))
                if key not in by_lane:
                    by_lane[key] = self.entry(step, "more", ends.get(step, history.now), count=0)
                by_lane[key]["count"] += step.runs - self._shown[step]
        return list(by_lane.values())

    def _take(self, step: Step, tap: Node) -> Entry:
        """Which items a run took, counted in the order in which the queue, reader or iterator gave them out."""
        resource = step.graph.resource(tap).name
        supply = supply_of(step.graph, tap, self._examiner.counts)
        size, unit = _size_and_unit(step.graph, tap, supply)
        first = self._taken[step.session.number, resource] + 1
        last = self._taken[step.session.number, resource] = first + size - 1
        total = supply.records * supply.epochs if supply and supply.epochs and unit == "record" else 0
        if first <= total < last:
            last = total
        return {"from": resource, "unit": unit, "first": first, "last": last, "upTo": "UpTo" in tap.type and not total}


def _size_and_unit(graph: Graph, tap: Node, supply: Supply | None) -> tuple[int, str]:
    """How many of what one run of the tap takes."""
    if tap.is_get_next:
        return (supply.per_run, "record") if supply and not supply.short_batch_each_pass else (1, "element")
    size = graph.constant(tap.batch_size_input) if "Many" in tap.type or "UpTo" in tap.type else 1
    if not size:
        return 1, "batch"
    return size, "record" if tap.is_read or supply else "item"
