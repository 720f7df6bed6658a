"""Run a copy of an input in a session of its own. No reading outlasts its timeout, whatever the input does."""

from __future__ import annotations

import contextlib
import itertools
import math
import threading
import time
from array import array
from functools import partial
from typing import TYPE_CHECKING, Any, Callable, Iterator, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import gist
from tf1pipe.graph.compat import tensorflow
from tf1pipe.migrate.proving import digests
from tf1pipe.migrate.proving.copies import Copy
from tf1pipe.migrate.proving.evidence import Column, Reading, Unreadable, count_batches
from tf1pipe.observe.probe.sessions import UNWATCHED

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Session

_POLL_SECONDS = 0.1
_FEWEST_BATCHES = 2  # however slow they are
_MOST_FLOATS = 100_000  # of each value


class Filler(NamedTuple):
    """What a ``QueueRunner`` does for one queue."""

    enqueues: tuple[str, ...]  # one for each thread
    close: str
    runs: int | None = None  # of each


class Limit(NamedTuple):
    batches: float = math.inf
    seconds: float = math.inf


class Reader:
    """``side`` is what a message calls the input."""

    def __init__(self, side: str, columns: Sequence[Column], is_batched: bool, timeout: float) -> None:
        self._side = side
        self._columns = columns
        self._is_batched = is_batched
        self._timeout = timeout

    def read(self, copy: Copy, fillers: Sequence[Filler], limit: Limit, without_padding: bool = False) -> Reading:
        """With the graph optimiser off: TensorFlow 2's turns ``x / 255`` into a product, except in a dataset."""
        found: list[array[int]] = [array("Q") for _ in self._columns]

        def digest(batch: list[list[Any]]) -> None:
            for column, parts in zip(found, batch):
                if self._is_batched:
                    column.extend(digests.of_batch(parts, without_padding))
                else:
                    column.append(digests.of_parts(parts))

        return self._run(copy, fillers, limit, digest, optimised=False)._replace(digests=list(found))

    def time(self, copy: Copy, fillers: Sequence[Filler], limit: Limit) -> Reading:
        return self._run(copy, fillers, limit, lambda batch: None, optimised=True)

    def first_floats(self, copy: Copy, fillers: Sequence[Filler]) -> Sequence[float]:
        """As the script would get them, with the graph optimiser on."""
        found = array("d")

        def keep(batch: list[list[Any]]) -> None:
            for part in map(np.ravel, itertools.chain(*batch)):
                if part.dtype.kind == "f":
                    found.extend(part[:_MOST_FLOATS].tolist())

        if any("float" in column.dtype for column in self._columns):
            self._run(copy, fillers, Limit(1), keep, optimised=True)
        return found

    def evaluate(self, copy: Copy, tensors: Sequence[str]) -> list[Any]:
        values: list[Any] = []

        def fetch() -> None:
            setup = [name for name in copy.setup if copy.named(name).op != "MakeIterator"]
            with _session(copy, setup, optimised=False) as session:
                values.extend(session.run(list(tensors)))

        self._watch(fetch, [])
        return values

    def _run(
        self, copy: Copy, fillers: Sequence[Filler], limit: Limit, take: Callable[[Any], None], optimised: bool
    ) -> Reading:
        sizes: list[int] = []
        readings: list[Reading] = []

        def consume() -> None:
            with _session(copy, copy.setup, optimised) as session, _filling(session, fillers):
                readings.append(self._take_batches(session, limit, take, sizes))

        self._watch(consume, sizes)
        return readings[0]

    def _take_batches(self, session: Session, limit: Limit, take: Callable[[Any], None], sizes: list[int]) -> Reading:
        """The clock starts anew at the first batch, which has waited for a shuffle to fill."""
        fetch = session.make_callable([list(column.tensors) for column in self._columns])
        start, seconds, ended = time.perf_counter(), 0.0, False
        while len(sizes) < limit.batches and (len(sizes) < _FEWEST_BATCHES or seconds < limit.seconds):
            try:
                batch = fetch()
            except tensorflow().errors.OutOfRangeError:
                ended = True
                break
            take(batch)
            sizes.append(_rows(batch[0]) if self._is_batched else 1)
            seconds = time.perf_counter() - start
            if len(sizes) == 1:
                start += seconds
        return Reading(sizes, [], ended, seconds)

    def _watch(self, job: Callable[[], None], sizes: list[int]) -> None:
        """A run that is stuck in a ``py_func`` cannot be cancelled, so it is made on a thread that can be left."""
        errors: list[Exception] = []
        worker = _start(job, errors)
        done, since = 0, time.monotonic()
        while worker.is_alive():
            worker.join(_POLL_SECONDS)
            if len(sizes) > done:
                done, since = len(sizes), time.monotonic()
            elif time.monotonic() - since > self._timeout:
                raise Unreadable(
                    f"{self._side} gave {count_batches(done)}, and then none for {self._timeout:g} s. "
                    "If it is that slow, raise --timeout"
                )
        if errors:
            cause = gist(str(getattr(errors[0], "message", errors[0]))).rstrip(".")
            after = count_batches(len(sizes))
            raise Unreadable(f"{self._side} failed after {after}, with {type(errors[0]).__name__}: {cause}")


def _rows(parts: list[Any]) -> int:
    return len(parts[0]) if len(parts) == 1 else int(parts[2][0])


def _start(job: Callable[[], None], errors: list[Exception]) -> threading.Thread:
    def run() -> None:
        try:
            job()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, name="tf1pipe migrate", daemon=True)
    thread.start()
    return thread


@contextlib.contextmanager
def _session(copy: Copy, needs_setup: Sequence[str], optimised: bool) -> Iterator[Session]:
    tf = tensorflow()
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(copy.definition, name="")
    # The script's sessions may have few threads, or be using them all.
    config = tf.ConfigProto(device_count={"GPU": 0}, use_per_session_threads=True)
    config.graph_options.rewrite_options.disable_meta_optimizer = not optimised
    session = tf.Session(graph=graph, config=config)
    setattr(session, UNWATCHED, True)
    with contextlib.closing(session):
        for name in needs_setup:
            session.run(name)
        yield session


@contextlib.contextmanager
def _filling(session: Session, fillers: Sequence[Filler]) -> Iterator[None]:
    """Fill the queues. A filler's error ends the input, and is raised on the way out."""
    errors: list[Exception] = []
    threads = [_start(partial(_fill, session, filler, errors), errors) for filler in fillers]
    try:
        yield
    finally:
        met = errors[:1]  # later ones come of the closing, or of reading ahead
        session.close()
        for thread in threads:
            thread.join()
    if met:
        raise met[0]


def _fill(session: Session, filler: Filler, errors: list[Exception]) -> None:
    def repeat(name: str) -> None:
        enqueue = session.make_callable(name)
        with contextlib.suppress(tensorflow().errors.OutOfRangeError):
            for _ in itertools.count() if filler.runs is None else range(filler.runs):
                enqueue()

    for thread in [_start(partial(repeat, name), errors) for name in filler.enqueues]:
        thread.join()
    session.run(filler.close)
