"""A scope for queue runners: they cannot outlive it, and their errors cannot hide."""

from __future__ import annotations

import time
import weakref
from contextlib import contextmanager, suppress
from threading import Thread
from typing import TYPE_CHECKING, Iterator

from tf1pipe.errors import Error, UsageError
from tf1pipe.graph.compat import building, tensorflow

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Session
    from tensorflow.compat.v1.train import Coordinator

_PATIENCE = 0.5  # seconds for the threads to stop unaided
_GRACE = 10  # and then with every queue closed
_QUEUES = ("FIFOQueueV2", "PaddingFIFOQueueV2", "RandomShuffleQueueV2", "PriorityQueueV2")
_spent: weakref.WeakSet[Session] = weakref.WeakSet()


@contextmanager
def queue_runners(session: Session) -> Iterator[Coordinator]:
    """Initialise local variables and run the graph's queue runners for the length of a ``with`` block.

    A true end of input leaves the block quietly. If a runner failed, its own error is raised instead of "closed and
    has insufficient elements". The block's value is the ``Coordinator``.
    """
    tf = tensorflow()
    if session in _spent:
        raise UsageError("this session's queues were closed by an earlier block. Open a new Session for another pass.")
    coordinator, threads = tf.train.Coordinator(), []
    try:
        with building(session.graph):
            initializers = [variable.initializer for variable in tf.local_variables()]
            if initializers:
                session.run(initializers)
            for runner in tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS):
                _spent.add(session)
                threads += runner.create_threads(session, coord=coordinator, daemon=True, start=True)
        yield coordinator
    except tf.errors.OutOfRangeError:
        pass
    except tf.errors.CancelledError:
        # A runner that fails closes its queue, which cancels the fetch. Stopping raises that runner's own error.
        _stop(session, coordinator, threads)
        raise
    except BaseException:
        # The caller's own error comes before any that the runners have.
        with suppress(Exception):
            _stop(session, coordinator, threads)
        raise
    _stop(session, coordinator, threads)


def _stop(session: Session, coordinator: Coordinator, threads: list[Thread]) -> None:
    coordinator.request_stop()
    deadline = time.monotonic() + _PATIENCE
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    if any(thread.is_alive() for thread in threads):
        _close_every_queue(session)
    # A runner's error reaches the consumer as end of input; only join() raises the real one.
    coordinator.join(threads, stop_grace_period_secs=_GRACE, ignore_live_threads=True)
    stuck = [thread.name for thread in threads if thread.is_alive()]
    if stuck:
        raise Error(f"{', '.join(stuck)} did not stop within {_GRACE} s. Look for a py_func that blocks.")


def _close_every_queue(session: Session) -> None:
    """A runner may be waiting on a hand-made queue, which no runner closes."""
    if session.graph.finalized:
        return
    with building(session.graph) as tf:
        queues = [op for op in session.graph.get_operations() if op.type in _QUEUES]
        closers = [tf.QueueBase(op.get_attr("component_types"), None, None, op.outputs[0]).close(True) for op in queues]
    for closer in closers:
        with suppress(tf.errors.CancelledError):
            session.run(closer)
