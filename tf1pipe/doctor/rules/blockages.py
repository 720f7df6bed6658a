"""Find the queue that a waiting run is held up by."""

from __future__ import annotations

import enum
from typing import NamedTuple, Sequence

from tf1pipe.doctor.dataflow.graph import Node
from tf1pipe.doctor.findings import Finding
from tf1pipe.doctor.history import History, Runner, Session, Step
from tf1pipe.observe.events import Fills


class Cause(enum.IntEnum):
    """Of several, the first in this list is reported."""

    UNFED = enum.auto()  # nothing has been started that would fill the queue
    EXPLAINED = enum.auto()  # by another finding
    DRAINED = enum.auto()  # it was filled by hand, and has run out
    FULL = enum.auto()


class Blockage(NamedTuple):
    cause: Cause
    queue: Node | None  # None only if explained


def find_blockage(
    history: History, step: Step, known: Sequence[Finding], fills: Fills, when: float | None = None
) -> Blockage | None:
    """With ``when``, runners that were started later do not count."""
    runners = [runner for runner in step.session.runners if when is None or runner.time < when]
    found = _empty_upstream(history, step, runners, fills)
    for enqueue in step.enqueues:
        queue = step.graph.origin(enqueue.inputs[0])
        if 0 <= queue.capacity <= fills.get(queue.name, -1):
            found.append(Blockage(Cause.FULL, queue))
    if any(finding.starves or finding.code == "writer-not-closed" for finding in concerning(step, known)):
        found.append(Blockage(Cause.EXPLAINED, None))
    return min(found, key=lambda blockage: blockage.cause, default=None)


def concerning(step: Step, known: Sequence[Finding]) -> list[Finding]:
    """The findings about anything that the step's records pass through."""
    if not known:
        return []
    names = {(step.graph.number, node.name) for node in step.pipeline()}
    return [found for found in known if found.subjects & names]


def _empty_upstream(history: History, step: Step, started: list[Runner], fills: Fills) -> list[Blockage]:
    """Walk upstream through the empty queues, to those that nothing is filling."""
    graph, session = step.graph, step.session
    found = []
    seen = set()
    pending = _queues_of(session, step.taps)
    while pending:
        queue = pending.pop()
        fill = fills.get(queue.name)
        if queue.name in seen or (fill is not None and fill > queue.floor):
            continue
        seen.add(queue.name)
        runners = [runner for runner in started if runner.queue == queue.name]
        by_hand = session.fed_by.get(queue.name, [])
        if any(failure.source in runners for failure in history.failures):
            found.append(Blockage(Cause.EXPLAINED, queue))
        elif runners:
            pending += _queues_of(session, [tap for runner in runners for tap in graph.taps(runner.roots)])
        elif not by_hand or queue.name in graph.runners:
            found.append(Blockage(Cause.UNFED, queue))
        else:
            pending += _queues_of(session, [tap for feeder in by_hand for tap in feeder.taps])
            if fill is not None:
                found.append(Blockage(Cause.DRAINED, queue))
    return found


def _queues_of(session: Session, taps: Sequence[Node]) -> list[Node]:
    """The queues that taps can wait on. One chosen as the graph runs counts only if no candidate is fed."""
    found = []
    fed = {runner.queue for runner in session.runners}.union(session.fed_by)
    for handle in filter(None, map(session.graph.queue_of, taps)):
        candidates = [node for node in session.graph.reach([handle.name]) if node.is_queue]
        if handle.is_queue or not any(queue.name in fed for queue in candidates):
            found += candidates[:1]
    return found
