"""Tell a hang from a slow step, and name what it waits for."""

from __future__ import annotations

from typing import Any, Iterator, NamedTuple, Sequence

from tf1pipe.doctor.dataflow.graph import Node
from tf1pipe.doctor.findings import Finding, Site, at, quoted
from tf1pipe.doctor.history import History, Session, Step
from tf1pipe.doctor.rules.failures import thread_died
from tf1pipe.doctor.rules.lifecycle import CLOSE_QUEUE, STOP_AND_JOIN

PATIENCE_SECONDS = 1.5
_STILL_SECONDS = 1.0
_IDLE_SHARE = 0.03
_START = (
    "Start the runners after the whole graph is built, and before the first fetch:\n"
    "coord = tf.train.Coordinator()\nthreads = tf.train.start_queue_runners(sess=sess, coord=coord)"
)
_DOING = {
    "fetch": "waiting in a session run",
    "enqueue": "in its enqueue operation",
    "await-stop": "waiting for a stop request",
    "join": "waiting for other threads",
    "exit": "waiting for other threads before Python can exit",
    "wait": "waiting on a lock or an event",
    "busy": "running or sleeping",
    "idle": "in a library",
}


class Blockage(NamedTuple):
    kind: str  # unfed, drained, full, or explained by another finding
    queue: Node | None


def must_stop(history: History, known: Sequence[Finding], timeout: float, waiting_since: float) -> list[Finding] | None:
    """None while the script may yet go on. ``waiting_since`` is when its main thread began to wait for others."""
    now = history.now
    # One glimpse of the threads is not enough: a feeder that has just woken looks like one that is blocked.
    stuck = _is_idle(history) and now - history.last_stir > _STILL_SECONDS
    quiet = now - max(history.last_progress, history.began or now)
    for step, start, bounded in _by_importance(history):
        if now - start < PATIENCE_SECONDS and now - start <= timeout:
            continue
        if not step.main and (quiet < min(PATIENCE_SECONDS, timeout) or (step.enqueues and not step.taps)):
            continue
        blockage = find_blockage(history, step, known, step.session.fills)
        certain = blockage is not None and not bounded and not step.session.remote
        # A reader that goes round and round an empty file is never idle.
        spinning = step.main and any(found.starves for found in _concerning(step, known))
        # Other threads may be busy, but none will start the runners if no line of the project speaks of them.
        unfed = blockage.queue if blockage and blockage.kind == "unfed" else None
        forsaken = unfed and unfed.name in step.graph.runners and history.state.get("may_feed") is False
        if (certain and (stuck or spinning or forsaken)) or (now - start > timeout and (step.main or quiet > timeout)):
            return explain_wait(history, step, now - start, known)
    retried = _retried_for(history)
    if retried and now - retried[1] > timeout:
        return explain_wait(history, retried[0], now - retried[1], known)
    main = next((thread for thread in history.threads if thread["main"]), None)
    if main is None or not history.sessions or any(flight[2] for flight in history.flights):
        return None
    waited = min(now - waiting_since, quiet)
    blocked = [thread for thread in history.threads if thread["doing"] in ("fetch", "enqueue", "await-stop")]
    blocked = [thread for thread in blocked if not (main["doing"] == "exit" and thread["daemon"])]
    local = not any(session.remote for session in history.sessions.values())
    joining = main["doing"] in ("join", "exit")
    if joining and blocked and stuck and local and waited > PATIENCE_SECONDS:
        return [_stuck_join(history, main, blocked)]
    # Threads that compute are getting somewhere, even if none of them uses a session.
    if waited <= timeout or not (_is_idle(history) or (joining and blocked)):
        return None
    if main["doing"] == "exit" or (joining and blocked):
        return [_stuck_join(history, main, blocked)]
    if joining or (main["doing"] == "wait" and blocked):
        opening = f"The main thread has waited {waited:.0f} s for other threads, and no run has ended."
        return [_stalled(history, Site.of(main["site"]), opening)]
    return None


def _by_importance(history: History) -> list[tuple[Step, float, bool]]:
    return sorted(history.flights, key=lambda flight: (not flight[0].main, flight[1]))


def _is_idle(history: History) -> bool:
    now, cpu = history.cpu[-1]
    earlier = [(then, used) for then, used in history.cpu if now - then >= PATIENCE_SECONDS]
    return bool(earlier and history.threads) and cpu - earlier[-1][1] < _IDLE_SHARE * (now - earlier[-1][0])


def _retried_for(history: History) -> tuple[Step, float] | None:
    """A fetch that times out by itself and is tried again and again hangs just the same."""
    if not history.streaks or not history.failures or history.failures[-1].error != "DeadlineExceededError":
        return None
    step, runs, start, _ = history.streaks[-1]
    retrying = not runs and step.main and any(flight[0] is step for flight in history.flights)
    return (step, start) if retrying else None


def _concerning(step: Step, known: Sequence[Finding]) -> list[Finding]:
    names = {(step.graph.number, node.name) for node in step.pipeline()} if known else set()
    return [found for found in known if found.subjects & names]


def find_blockage(
    history: History, step: Step, known: Sequence[Finding], fills: dict[str, int], when: float | None = None
) -> Blockage | None:
    """Walk upstream from a waiting run to the first queue that nothing is filling."""
    graph, session = step.graph, step.session
    pending, seen, found = _queues_of(session, step.taps), set(), []
    while pending:
        queue = pending.pop()
        if queue.name in seen:
            continue
        seen.add(queue.name)
        runners = [r for r in session.runners if r.queue == queue.name and (when is None or r.time < when)]
        fill, floor = fills.get(queue.name), queue.attrs.get("min_after_dequeue", 0)
        by_hand = session.fed_by.get(queue.name, [])
        if fill is not None and fill > floor:
            continue
        if any(failure.source in runners for failure in history.failures):
            found.append(Blockage("explained", queue))
        elif runners:
            pending += _queues_of(session, [tap for runner in runners for tap in graph.taps(runner.roots)])
        elif not by_hand or queue.name in graph.runners:
            found.append(Blockage("unfed", queue))
        else:
            pending += _queues_of(session, [tap for feeder in by_hand for tap in feeder.taps])
            if fill is not None:
                found.append(Blockage("drained", queue))
    for node in step.enqueues:
        queue = graph.origin(node.inputs[0])
        if 0 <= queue.attrs.get("capacity", -1) <= fills.get(queue.name, -1):
            found.append(Blockage("full", queue))
    if any(finding.starves or finding.code == "writer-not-closed" for finding in _concerning(step, known)):
        found.append(Blockage("explained", None))
    return min(found, key=lambda one: ("unfed", "explained", "drained", "full").index(one.kind), default=None)


def _queues_of(session: Session, taps: Sequence[Node]) -> list[Node]:
    """The queues that taps can wait on. One chosen as the graph runs counts only if no candidate is fed."""
    found = []
    fed = {runner.queue for runner in session.runners}.union(session.fed_by)
    for handle in filter(None, map(session.graph.queue_of, taps)):
        candidates = [node for node in session.graph.reach([handle.name]) if node.is_queue]
        if handle.is_queue or not any(queue.name in fed for queue in candidates):
            found += candidates[:1]
    return found


def explain_wait(history: History, step: Step, seconds: float, known: Sequence[Finding]) -> list[Finding]:
    """The findings for a run that the doctor gave up on."""
    blockage = find_blockage(history, step, known, step.session.fills)
    deaths = [failure for failure in history.thread_failures if failure.error != "OutOfRangeError"]
    if blockage and blockage.kind == "explained":
        return []
    if blockage and deaths and blockage.queue and blockage.queue.name not in step.graph.runners:
        return [thread_died(deaths[0])]
    if blockage and blockage.queue and blockage.kind == "unfed":
        return [_unfed(history, step, blockage.queue, None)]
    opening = f"This run has not returned after {seconds:.0f} s."
    return [_stalled(history, step.site, opening, step, blockage)._replace(steps=frozenset({step.number}))]


def timed_out_runs(history: History, known: Sequence[Finding]) -> Iterator[Finding]:
    """Runs that the script's own timeout ended."""
    firsts = {failure.source: failure for failure in history.failures[::-1] if failure.error == "DeadlineExceededError"}
    for step, failure in list(firsts.items())[::-1]:
        if not isinstance(step, Step):
            continue
        blockage = find_blockage(history, step, known, failure.fills, failure.time)
        if blockage and (blockage.kind == "explained" or _fed_by_another_thread(step, blockage.queue)):
            continue
        if blockage and blockage.queue and blockage.kind == "unfed":
            yield _unfed(history, step, blockage.queue, failure.time)
            continue
        if any(one is step and runs and end > failure.time for one, runs, _, end in history.streaks):
            continue  # tried again with success, which is polling
        fatal = history.fatal is not None and history.fatal.error == failure.error
        opening = "This run outlasted its own timeout."
        found = _stalled(history, step.site, opening, step, blockage, failure.threads, failure.fills)
        yield found._replace(severity="error" if fatal else "warning", steps=frozenset({step.number}))


def _fed_by_another_thread(step: Step, queue: Node | None) -> bool:
    """Polling with a timeout is a sound way to wait for another thread."""
    name = queue.name if queue else ""
    starters = [runner.thread for runner in step.session.runners if runner.queue == name]
    feeders = [feeder.thread for feeder in step.session.fed_by.get(name, [])]
    return step.runs > 0 and any(thread != step.thread for thread in starters + feeders)


def _unfed(history: History, step: Step, queue: Node, when: float | None) -> Finding:
    started = [runner for runner in history.runners.values() if when is None or runner.time < when]
    here = [runner for runner in started if runner.session is step.session]
    fix = _START
    if queue.name not in step.graph.runners:
        why = "It has no registered runner, and no enqueue has run on it."
        fix = (
            "Fill it before fetching, or register a runner before starting the runners:\n"
            "tf.train.add_queue_runner(tf.train.QueueRunner(queue, [enqueue_op]))\n"
            "threads = tf.train.start_queue_runners(sess=sess, coord=coord)"
        )
    elif here:
        why = f"Its runner was not among those started{at(here[-1].site)}: only runners that exist by then are."
    elif any(runner.graph is step.graph for runner in started):
        why = "Its runner was started for another session, but not for this one."
    else:
        why = "tf.train.start_queue_runners has not been called for this session."
    message = f"This fetch waits for ever on the queue {quoted(queue.name)}{at(queue.site)}, which nothing feeds. {why}"
    subjects = frozenset({(step.graph.number, queue.name)})
    return Finding("runners-not-started", step.site, message, fix, subjects=subjects, steps=frozenset({step.number}))


def _stalled(
    history: History,
    site: Site | None,
    opening: str,
    step: Step | None = None,
    blockage: Blockage | None = None,
    threads: list[dict[str, Any]] | None = None,
    fills: dict[str, int] | None = None,
) -> Finding:
    fix = "If the step is only slow, raise --timeout. Otherwise look at the thread that should fill the empty queue."
    if blockage and blockage.queue and blockage.kind == "drained":
        opening += (
            f" It waits on {quoted(blockage.queue.name)}, which was filled by hand, has run out and is not closed."
        )
        fix = "Enqueue enough, or close the queue so that the fetch ends with OutOfRangeError:\nsess.run(queue.close())"
    elif blockage and blockage.queue:
        opening += f" It waits for room in {quoted(blockage.queue.name)}, which is full."
        fix = "Raise the queue's capacity, or fill it from another thread while this one takes from it."
    lines = [opening]
    for session in [step.session] if step else history.sessions.values():
        lines += _describe_queues(session, session.fills if fills is None else fills)
    lines += _describe_threads(history, history.threads if threads is None else threads)
    return Finding("stalled", site, "\n".join(lines), fix)


def _describe_queues(session: Session, fills: dict[str, int]) -> list[str]:
    lines = []
    for queue in (node for node in session.graph.nodes.values() if node.is_queue):
        capacity, floor = queue.attrs.get("capacity", -1), queue.attrs.get("min_after_dequeue", 0)
        fill = f"{fills.get(queue.name, 'unknown')} of {capacity if capacity >= 0 else 'unlimited'}"
        lines.append(f"queue {quoted(queue.name)}{at(queue.site)}: {fill}" + f", must keep {floor}" * bool(floor))
    return lines


def _describe_threads(history: History, threads: list[dict[str, Any]]) -> list[str]:
    lines = []
    for thread in sorted(threads, key=lambda thread: not thread["main"]):
        runner = history.runners.get(thread.get("runner", -1))
        name = f"runner of {quoted(runner.queue)}" if runner else f"thread {quoted(thread['name'])}"
        if thread["doing"] != "await-stop":
            lines.append(f"{name}: {_DOING[thread['doing']]}{at(Site.of(thread['site']))}")
    return [line + f" ({lines.count(line)} threads)" * (lines.count(line) > 1) for line in dict.fromkeys(lines)]


def _stuck_join(history: History, main: dict[str, Any], blocked: list[dict[str, Any]]) -> Finding:
    others = [thread for thread in history.threads if not thread["main"] and thread["doing"] != "idle"]
    site = Site.of(main["site"])
    fix = STOP_AND_JOIN if any("runner" in thread for thread in blocked) else CLOSE_QUEUE
    if main["doing"] == "exit":
        opening = "The script has ended, but Python cannot exit: it waits for threads that were never stopped."
        starts = [runner.site for runner in history.runners.values()] + [Site.of(thread["site"]) for thread in others]
        site = next(filter(None, starts), None)
    elif main.get("stop_requested"):
        opening, fix = (
            "This join hangs although a stop was requested: a thread waits on a queue that is open.",
            CLOSE_QUEUE,
        )
    else:
        opening = "This join waits for ever, because nothing has asked the threads to stop."
    queues = [line for session in history.sessions.values() for line in _describe_queues(session, session.fills)]
    return Finding("threads-not-joined", site, "\n".join([opening, *queues, *_describe_threads(history, others)]), fix)
