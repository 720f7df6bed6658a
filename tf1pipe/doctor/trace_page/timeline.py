"""The runs to step through: the first ones singly, and the rest summed up, so that a long job's page stays small."""

from __future__ import annotations

import functools
from collections import Counter
from typing import Any, Sequence

from tf1pipe.doctor.dataflow.graph import Node
from tf1pipe.doctor.dataflow.supply import supply_of
from tf1pipe.doctor.examine import Examiner
from tf1pipe.doctor.findings import Finding
from tf1pipe.doctor.history import Step
from tf1pipe.doctor.trace_page.diagram import label_of, lane_of, short
from tf1pipe.errors import printable

_MOST_SINGLE_RUNS = 240
_MOST_SUMMARIES = 40


def timeline(examiner: Examiner, findings: Sequence[Finding], stopped: bool) -> list[dict[str, Any]]:
    history = examiner.history
    # Each takes a walk through the graph, and a step can have hundreds of runs.
    lane, label = functools.lru_cache(None)(lane_of), functools.lru_cache(None)(label_of)

    def entry(step: Step, kind: str, time: float, **fields: Any) -> dict[str, Any]:
        return {
            "kind": kind,
            "session": step.session.number,
            "lane": lane(step),
            "label": label(step),
            "site": short(step.site),
            "source": step.site.source[:200] if step.site else "",
            "time": time,
            "codes": [finding.code for finding in findings if step.number in finding.steps],
            "fills": step.session.fills,
            **fields,
        }

    entries = []
    taken: Counter[tuple[int, str]] = Counter()
    shown: Counter[Step] = Counter()
    for run in history.details[:_MOST_SINGLE_RUNS]:
        step = history.steps[run["step"]]
        fields = {"seconds": round(run["end"] - run["start"], 5), "fills": run["fills"]}
        if "error" in run:
            entries.append(entry(step, "error", run["end"], error=run["error"], cause=run["cause"], **fields))
            continue
        shown[step] += 1
        for node in step.initializers:
            taken[step.session.number, step.graph.origin(node.inputs[1]).name] = 0
        took = [_take(examiner, step, tap, taken) for tap in step.taps]
        entries.append(entry(step, "run", run["end"], took=took, values=list(map(printable, run["values"])), **fields))
    rest: dict[tuple[int, str], dict[str, Any]] = {}
    ends = {step: end for step, _, _, end in history.streaks}
    for step in history.steps.values():
        key = (step.session.number, lane(step))
        if step.runs > shown[step]:
            if key not in rest:
                rest[key] = entry(step, "more", ends.get(step, history.now), count=0)
            rest[key]["count"] += step.runs - shown[step]
    entries += list(rest.values())[:_MOST_SUMMARIES]
    for step, start, _ in history.flights if stopped else ():
        entries.append(entry(step, "blocked", history.now, seconds=round(history.now - start, 2)))
    return sorted(entries, key=lambda one: one["time"])


def _take(examiner: Examiner, step: Step, tap: Node, taken: Counter[tuple[int, str]]) -> dict[str, Any]:
    """Which items a run took, counted in the order in which the queue, reader or iterator gave them out."""
    graph, resource = step.graph, step.graph.resource(tap)
    supply = supply_of(graph, tap, examiner.counts)
    if tap.is_get_next:
        size, unit = (supply.per_run, "record") if supply and not supply.short_batch_each_pass else (1, "element")
    else:
        size = graph.constant(tap.inputs[-1]) if "Many" in tap.type or "UpTo" in tap.type else 1
        size, unit = (size, "record" if tap.is_read or supply else "item") if size else (1, "batch")
    key = (step.session.number, resource.name)
    first, taken[key] = taken[key] + 1, taken[key] + size
    total = supply.records * supply.epochs if supply and supply.epochs and unit == "record" else 0
    last = total if first <= total < taken[key] else taken[key]
    return {"from": resource.name, "unit": unit, "first": first, "last": last, "upTo": "UpTo" in tap.type and not total}
