"""Records that never arrive, or arrive again. Training often means both, so neither is an error."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Iterator

from tf1pipe.doctor.dataflow.graph import Node
from tf1pipe.doctor.dataflow.supply import Counts, Supply, supply_of
from tf1pipe.doctor.findings import Finding
from tf1pipe.doctor.history import History, Session, Step
from tf1pipe.errors import counted

_LEFT_OVER = re.compile(r"insufficient elements \(requested (\d+), current size (\d+)\)")
_KEEP_QUEUE_TAIL = "To keep them, write:\ntf.train.batch(tensors, batch_size, allow_smaller_final_batch=True)"
_KEEP_DATASET_TAIL = "To keep them, write:\ndataset.batch(batch_size, drop_remainder=False)"


def miscounts(history: History, counts: Counts) -> Iterator[Finding]:
    for session in history.sessions.values():
        users: dict[str, list[Step]] = defaultdict(list)
        for step in (step for step in session.steps if not step.partial):
            for tap in step.taps:
                users[tap.name].append(step)
        for name, steps in users.items():
            tap = session.graph.nodes[name]
            supply = supply_of(session.graph, tap, counts)
            if supply and (not supply.records or _was_restarted(session, tap)):
                supply = None
            runs = sum(step.runs for step in steps)
            found = _repeated(tap, supply, runs) or _tail(history, tap, supply, steps, runs)
            if found:
                yield found


def _was_restarted(session: Session, tap: Node) -> bool:
    graph, iterator = session.graph, session.graph.resource(tap)
    starts = [
        step.runs for step in session.steps for node in step.initializers if graph.origin(node.inputs[1]) == iterator
    ]
    return sum(starts) > 1


def _repeated(tap: Node, supply: Supply | None, runs: int) -> Finding | None:
    if supply is None or supply.epochs is not None:
        return None
    delivered = supply.delivered(runs)
    if delivered > supply.records:
        message = (
            f"The input holds {counted(supply.records, 'record')} and has no limit on epochs. The script took "
            f"{delivered:,}, so it wrapped round ({delivered / supply.records:.1f} passes)."
        )
    elif delivered == supply.records and not supply.ordered:
        message = (
            f"The script took {delivered:,} records, as many as the input holds. But the input is endless and is "
            "shuffled or read by several threads, so some may have come twice and others not at all."
        )
    else:
        return None
    change = "remove .repeat()" if tap.is_get_next else "pass num_epochs=1, run tf.local_variables_initializer()"
    fix = f"For training this is usual. For exactly one pass, {change} and read until tf.errors.OutOfRangeError."
    return Finding("records-repeated", supply.site, message, fix, "note")


def _tail(history: History, tap: Node, supply: Supply | None, steps: list[Step], runs: int) -> Finding | None:
    fix = _KEEP_DATASET_TAIL if tap.is_get_next else _KEEP_QUEUE_TAIL
    ran_out = any(failure.source in steps and failure.error == "OutOfRangeError" for failure in history.failures)
    if supply and supply.drops_tail_at and (runs or (ran_out and supply.epochs)):
        total, delivered = supply.records * (supply.epochs or 1), runs * supply.per_run
        if 0 < total - delivered < supply.per_run:
            message = (
                f"{total - delivered:,} of {counted(total, 'record')} never arrived: they do not fill a last batch "
                f"of {supply.per_run}. The script got {delivered:,}."
            )
            return Finding("tail-dropped", supply.drops_tail_at, message, fix, "warning" if supply.epochs else "note")
    for failure in history.failures:
        match = _LEFT_OVER.search(failure.text) if failure.source in steps and "Many" in tap.type else None
        if match and int(match.group(2)) and int(match.group(1)) == steps[0].graph.constant(tap.inputs[1]):
            size, left = map(int, match.groups())
            message = (
                f"{left:,} of {counted(runs * size + left, 'record')} never arrived: they do not fill a last batch "
                f"of {size}. The script got {runs * size:,}."
            )
            return Finding("tail-dropped", tap.site, message, fix, "warning")
    return None
