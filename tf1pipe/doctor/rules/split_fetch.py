"""Parts of one record fetched in separate runs."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any, Iterator, NamedTuple

from tf1pipe.doctor.dataflow.lineage import Part, describe, disjoint, parts_used
from tf1pipe.doctor.dataflow.supply import Counts, supply_of
from tf1pipe.doctor.findings import Finding, at, quoted
from tf1pipe.doctor.history import History, Step
from tf1pipe.doctor.rules.selections import kept_at
from tf1pipe.doctor.rules.streams import disorder_in, name_of

_ONE_RUN = (
    "Fetch them in one run, and index the arrays afterwards:\nimage_value, label_value = sess.run([image, label])"
)


class _Streak(NamedTuple):
    """Consecutive runs that take the same parts from one queue, reader or iterator."""

    parts: frozenset[Part]
    kept: frozenset[Any] | None  # of the result, if the line throws some of it away
    runs: int
    steps: list[Step]


def find(history: History, counts: Counts) -> Iterator[Finding]:
    for (_, resource, _), streaks in _streaks(history).items():
        pairs = [(a, b) for a, b in zip(streaks, streaks[1:]) if _are_apart(a, b) or _cross(a, b)]
        recurring = Counter((a[:2], b[:2]) for a, b in pairs)
        found = (_judge(a, b, resource, recurring[a[:2], b[:2]] > 1, counts) for a, b in pairs[:1000])
        worst = min(filter(None, found), key=lambda finding: finding.severity != "error", default=None)
        if worst:
            involved = {step.number for pair in pairs for streak in pair for step in streak.steps}
            yield worst._replace(steps=frozenset(involved))


def _are_apart(first: _Streak, second: _Streak) -> bool:
    if first.parts and first.kept and second.kept and first.steps[-1].outputs == second.steps[0].outputs:
        return first.parts == second.parts and not first.kept & second.kept
    return disjoint(first.parts, second.parts)


def _cross(first: _Streak, second: _Streak) -> bool:
    """Whether each takes a part that the other lacks, like a picture and its height, then a label and the height."""
    sides = ((first, second), (second, first))
    plain = not any(step.uses_weights for step in (first.steps[-1], second.steps[0]))
    return plain and all(any(disjoint([part], other.parts) for part in one.parts) for one, other in sides)


def _may_be_paired(first: Step, second: Step) -> bool:
    """A model's losses, or a training step that returns nothing and is given nothing, are matched with no record."""
    blind = any(step.trains and not step.feeds and not step.fetches for step in (first, second))
    return not (blind or (first.uses_weights and second.uses_weights))


def _streaks(history: History) -> dict[tuple[int, str, str], list[_Streak]]:
    found: dict[tuple[int, str, str], list[_Streak]] = defaultdict(list)
    used = {step: parts_used(step.graph, step.outputs, step.feeds) for step in history.steps.values() if step.taps}
    kept = {step: kept_at(step.site) for step in used}
    for step, runs, _, _ in history.streaks:
        graph = step.graph
        restarted = {graph.origin(node.inputs[1]).name for node in step.initializers}
        for resource in restarted | {graph.resource(tap).name for tap in step.taps}:
            streaks = found[step.session.number, resource, step.thread]
            # After a restart or the end of the input, the next run is no partner of the last.
            takes = runs and resource not in restarted and not step.partial and kept.get(step) != frozenset()
            parts = frozenset(used[step].get(resource, ()) if takes else ())
            if streaks and streaks[-1][:2] == (parts, kept.get(step)):
                streaks[-1].steps.append(step)
                streaks[-1] = streaks[-1]._replace(runs=streaks[-1].runs + runs)
            else:
                streaks.append(_Streak(parts, kept.get(step), runs, [step]))
    return found


def _judge(first: _Streak, second: _Streak, resource: str, recurs: bool, counts: Counts) -> Finding | None:
    a, b = first.steps[-1], second.steps[0]
    graph = a.graph
    tap = next(tap for tap in a.taps if graph.resource(tap).name == resource)
    supply = supply_of(graph, tap, counts)
    taken = supply.delivered(first.runs) if supply else None
    # One whole pass for the labels and another for the images is deliberate, and lines up.
    whole_pass = supply is not None and supply.records > 0 and (taken or 0) % supply.records == 0
    lines_up = whole_pass and not disorder_in(graph, a.pipeline())
    if (whole_pass and first.runs > 1) or (lines_up and not recurs) or not _may_be_paired(a, b):
        return None
    if not recurs and not _are_apart(first, second):
        return None
    if first.runs == second.runs == 1 or (recurs and min(first.runs, second.runs) == 1):
        severity = "warning" if lines_up else "error"
    elif first.runs == second.runs and supply and supply.records:
        severity = "error" if recurs else "warning"
    else:
        return None
    names = [describe(graph, step.outputs, step.feeds) for step in (a, b)]
    if first.parts == second.parts:
        names = [f"the whole to keep only {list(streak.kept or ())}" for streak in (first, second)]
    elif not all(names) or names[0] == names[1]:
        names = [quoted(step.roots[0]) for step in (a, b)]
    unit = "record" if tap.is_read or tap.type == "QueueDequeueV2" or (supply and supply.per_run == 1) else "batch"
    message = (
        f"This run fetches {names[1]}, and the run before it{at(a.site)} fetched {names[0]}. Both come from "
        f"{name_of(graph.nodes[resource])}, and every run takes a new {unit} from it, so the two belong to "
        "different records."
    )
    if lines_up:
        message += " They match for now only because each run takes a whole pass over the input."
    elif first.runs > 1 and first.runs == second.runs:
        message += f" Each was fetched {first.runs} times in a row, which is not a whole pass over the input."
    return Finding("split-fetch", b.site, message, _ONE_RUN, severity)
