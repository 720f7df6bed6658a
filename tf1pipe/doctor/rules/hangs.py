"""Tell a hang from a slow step, while the script is running."""

from __future__ import annotations

from typing import Sequence

from tf1pipe.doctor.findings import Finding
from tf1pipe.doctor.history import Flight, History, Step, Streak
from tf1pipe.doctor.rules import waits
from tf1pipe.doctor.rules.blockages import Blockage, Cause, concerning, find_blockage
from tf1pipe.observe.events import Doing, ThreadState

PATIENCE_SECONDS = 1.5
_STILL_SECONDS = 1.0
_IDLE_SHARE = 0.03


def must_stop(history: History, known: Sequence[Finding], timeout: float, waiting_since: float) -> list[Finding] | None:
    """None while the script may yet go on. ``waiting_since`` is when its main thread began to wait for others."""
    main_first = sorted(history.flights, key=lambda flight: (not flight.step.main, flight.start))
    for flight in main_first:
        if not _holds_up_the_script(history, flight, timeout):
            continue
        if _is_overdue(history, flight, timeout) or _cannot_return(history, flight, known):
            return waits.explain_wait(history, flight.step, history.now - flight.start, known)
    retries = _retries(history)
    if retries and history.now - retries.start > timeout:
        return waits.explain_wait(history, retries.step, history.now - retries.start, known)
    found = _main_waits_in_vain(history, timeout, waiting_since)
    return [found] if found else None


def _holds_up_the_script(history: History, flight: Flight, timeout: float) -> bool:
    waited = history.now - flight.start
    if waited < PATIENCE_SECONDS and waited <= timeout:
        return False
    if flight.step.main:
        return True
    only_feeds = flight.step.enqueues and not flight.step.taps  # it is normal for a feeder to wait for room
    return not only_feeds and _since_progress(history) >= min(PATIENCE_SECONDS, timeout)


def _is_overdue(history: History, flight: Flight, timeout: float) -> bool:
    if history.now - flight.start <= timeout:
        return False
    return flight.step.main or _since_progress(history) > timeout


def _cannot_return(history: History, flight: Flight, known: Sequence[Finding]) -> bool:
    """Whether it is certain already, so that there is no need to wait for the timeout."""
    step = flight.step
    if flight.bounded or step.session.remote:
        return False
    blockage = find_blockage(history, step, known, step.session.fills)
    if blockage is None:
        return False
    # A reader that goes round and round an empty file is never idle.
    spinning = step.main and any(found.starves for found in concerning(step, known))
    return _stands_still(history) or spinning or _is_forsaken(history, step, blockage)


def _is_forsaken(history: History, step: Step, blockage: Blockage) -> bool:
    """Other threads may be busy, but none will start the runners if no line of the project speaks of them."""
    if blockage.cause is not Cause.UNFED or blockage.queue is None:
        return False
    return blockage.queue.name in step.graph.runners and not history.state.may_feed


def _retries(history: History) -> Streak | None:
    """A fetch that times out by itself and is tried again and again hangs just the same."""
    if not history.streaks or not history.failures or history.failures[-1].error != "DeadlineExceededError":
        return None
    last = history.streaks[-1]
    retrying = not last.runs and last.step.main and any(flight.step is last.step for flight in history.flights)
    return last if retrying else None


def _main_waits_in_vain(history: History, timeout: float, waiting_since: float) -> Finding | None:
    """A main thread that waits not in a run, but for other threads."""
    main = next((thread for thread in history.threads if thread.main), None)
    if main is None or not history.sessions or any(flight.bounded for flight in history.flights):
        return None
    waited = min(history.now - waiting_since, _since_progress(history))
    blocked = _blocked_in_tensorflow(history, main)
    if main.doing in (Doing.JOIN, Doing.EXIT) and blocked:
        local = not any(session.remote for session in history.sessions.values())
        certain = local and _stands_still(history) and waited > PATIENCE_SECONDS
        return waits.stuck_join(history, main, blocked) if certain or waited > timeout else None
    # Threads that compute are getting somewhere, even if none of them uses a session.
    if waited <= timeout or not _is_idle(history):
        return None
    if main.doing is Doing.EXIT:
        return waits.stuck_join(history, main, blocked)
    if main.doing is Doing.JOIN or (main.doing is Doing.WAIT and blocked):
        return waits.stalled_main(history, main, waited)
    return None


def _blocked_in_tensorflow(history: History, main: ThreadState) -> list[ThreadState]:
    blocked = [thread for thread in history.threads if thread.doing in (Doing.FETCH, Doing.ENQUEUE, Doing.AWAIT_STOP)]
    if main.doing is Doing.EXIT:  # which does not wait for daemons
        return [thread for thread in blocked if not thread.daemon]
    return blocked


def _since_progress(history: History) -> float:
    return history.now - max(history.last_progress, history.began or history.now)


def _stands_still(history: History) -> bool:
    # One glimpse of the threads is not enough: a feeder that has just woken looks like one that is blocked.
    return _is_idle(history) and history.now - history.last_stir > _STILL_SECONDS


def _is_idle(history: History) -> bool:
    latest = history.cpu[-1]
    earlier = [sample for sample in history.cpu if latest.time - sample.time >= PATIENCE_SECONDS]
    if not earlier or not history.threads:
        return False
    return latest.seconds - earlier[-1].seconds < _IDLE_SHARE * (latest.time - earlier[-1].time)
