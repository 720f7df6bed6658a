"""Read the old input. What it turns out to be sets the terms for the new one."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Iterator, Sequence

from tf1pipe.graph.compat import tensorflow
from tf1pipe.graph.lifting.plan import Queue, Work, queues_of
from tf1pipe.graph.lifting.planner import plan_of
from tf1pipe.migrate.proving.columns import columns_of, tensors_of
from tf1pipe.migrate.proving.copies import Copy, Place, retype, shared_seeds
from tf1pipe.migrate.proving.evidence import (
    ENDLESS_BATCHES,
    READING_SECONDS,
    Evidence,
    Reading,
    Route,
    Settings,
    Terms,
    Unproved,
    Unreadable,
)
from tf1pipe.migrate.proving.python_draws import PythonDraws, generators_kept
from tf1pipe.migrate.proving.reading import Filler, Limit, Reader
from tf1pipe.observe.probe.graphs import op_name, queue_name

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph
    from tensorflow.compat.v1.train import QueueRunner

_TIMED_SECONDS = 3.0
_FEED_BATCHES = 3  # by which the feeds of a join are seen to be alike


def read_queues(values: Sequence[Any], batches: int | None, timeout: float) -> tuple[Evidence, Terms]:
    """``values`` come of one read or dequeue, and ``batches`` is the user's number."""
    with generators_kept():
        return _Queues(values, batches, timeout).read()


class _Queues:
    def __init__(self, values: Sequence[Any], batches: int | None, timeout: float) -> None:
        tensors, columns = tensors_of(values), columns_of(values)
        work = plan_of(tensors)
        if len(work.takes) != 1:
            raise Unproved("its values come from more than one queue")
        self._graph = graph = tensors[0].graph
        self._work = work
        self._take = work.takes[0]
        self._queues = queues_of(work)
        self._columns = columns
        self._batches = batches
        self._runners = _runners_of(graph, self._queues)
        driven = [op_name(op) for runner in self._runners for op in (*runner.enqueue_ops, runner.close_op)]
        self._copy = Copy.of([*(tensor.op for tensor in tensors), *map(graph.get_operation_by_name, driven)])
        self._python = PythonDraws(self._copy)
        self._reader = Reader("the old input", columns, self._take.batch is not None, timeout)
        self._limit = Limit(batches) if batches else Limit(seconds=READING_SECONDS)
        self._pads = any(queue.pads for queue in self._queues)

    def read(self) -> tuple[Evidence, Terms]:
        if any(len(queue.branches) > 1 for queue in self._queues):
            raise Unproved("it joins inputs from different sources, whose mixture depends on the speed of threads")
        settings = self._settings()
        # A list of one file is in order, though its producer shuffles it.
        is_ordered = not settings.blends_epochs and all(route.shuffled_items < 2 for route in settings.routes)
        # An endless input's epoch comes first, since it would never get anywhere if it had no records.
        epoch = self._one_epoch() if self._work.is_endless else None
        in_step = self._in_step(self._limit_in_step(epoch))
        self._check_feeds(in_step)
        if not self._work.is_endless and not is_ordered:
            epoch = self._one_epoch()
        if not in_step.sizes:
            raise Unreadable("the old input gives no batch, so there is nothing to compare")
        timed_limit = Limit(len(in_step.sizes), _TIMED_SECONDS)
        timed = self._reader.time(self._copy, self._fillers(), timed_limit)
        epochs = 0 if epoch is None or is_ordered else self._epochs_to_read(epoch, in_step, settings)
        terms = Terms(
            is_batched=self._take.batch is not None,
            is_ordered=is_ordered,
            pads=self._pads,
            draws=bool(self._draws(self._copy)) or self._python.has_drawn,
            batches=len(in_step.sizes) + (1 if in_step.ended else 0),
            epochs=epochs,
            epoch_batches=epochs * len(epoch.sizes) + 1 if epoch else 0,
            timed_batches=len(timed.sizes),
        )
        return Evidence(self._columns, settings, in_step, epoch if epochs else None, timed, self._first_floats()), terms

    def _limit_in_step(self, epoch: Reading | None) -> Limit:
        """Of an endless input, far enough to see the second epoch begin."""
        if self._batches or not self._work.is_endless:
            return self._limit
        return Limit(max(ENDLESS_BATCHES, len(epoch.sizes) + 1 if epoch else 0), READING_SECONDS)

    def _in_step(self, limit: Limit, feed: int = 0) -> Reading:
        with self._python.seeded():
            return self._reader.read(self._unshuffled(), self._single_fillers(feed), limit)

    def _first_floats(self) -> Sequence[float]:
        with self._python.seeded():
            return self._reader.first_floats(self._unshuffled(), self._single_fillers(0))

    def _unshuffled(self) -> Copy:
        copy, shuffles = self._copy.again(), self._list_shuffles()
        for node in copy.definition.node:
            if node.name in shuffles:
                retype(node, "Identity", keep=("T",))
            elif node.op == "RandomShuffleQueueV2":
                retype(node, "FIFOQueueV2", keep=("component_types", "shapes", "capacity"))
        copy.seed_draws()
        return copy

    def _single_fillers(self, feed: int) -> list[Filler]:
        return [one._replace(enqueues=(one.enqueues[feed % len(one.enqueues)],)) for one in self._fillers()]

    def _check_feeds(self, first: Reading) -> None:
        """One thread stands for them all only if they all do the same."""
        for feed in range(1, max(len(set(filler.enqueues)) for filler in self._fillers())):
            other = self._in_step(Limit(min(_FEED_BATCHES, len(first.sizes))), feed)
            if any(whole[: len(start)] != start for whole, start in zip(first.digests, other.digests)):
                raise Unproved("its threads treat a record in different ways, and chance decides which one gets it")

    def _one_epoch(self) -> Reading | None:
        """With its short last batch. None if it is too long, or if its draws cannot be fixed."""
        copy = self._copy.again()
        draws = self._draws(copy)
        can_fix = copy.can_fix(draws)
        if can_fix:
            copy.fix(draws)
        last = copy.named(self._take.ops[0])
        if last.op == "QueueDequeueManyV2":
            last.op = "QueueDequeueUpToV2"
        # One more than the user's number, to see the end of an epoch that just fits.
        limit = self._limit._replace(batches=self._limit.batches + 1) if can_fix else Limit(1)
        with self._python.fixed():
            epoch = self._reader.read(copy, self._fillers(epochs=1), limit, self._pads)
        if not epoch.sizes:
            raise Unreadable("the old input gives no record, so there is nothing to compare")
        return epoch if epoch.ended else None

    def _epochs_to_read(self, epoch: Reading, in_step: Reading, settings: Settings) -> int:
        """All of them if that is quick, or else two, or as many as fill two batches."""
        most = min(route.epochs or math.inf for route in settings.routes)
        if in_step.ended:
            return int(most)
        size = in_step.sizes[0]
        fitting = max(1, self._batches * size // epoch.records) if self._batches else math.inf
        return int(min(most, fitting, max(2, math.ceil(2 * size / epoch.records))))

    def _fillers(self, epochs: int | None = None) -> list[Filler]:
        sources = {queue.op for queue in self._queues if not any(feed.work.takes for feed in queue.feeds)}
        fillers: dict[str, Filler] = {}
        for runner in self._runners:
            queue = queue_name(runner)
            earlier = fillers[queue].enqueues if queue in fillers else ()
            enqueues = (*earlier, *map(op_name, runner.enqueue_ops))
            fillers[queue] = Filler(enqueues, runner.close_op.name, epochs if queue in sources else None)
        return list(fillers.values())

    def _list_shuffles(self) -> set[str]:
        producers = [queue.producer for queue in self._queues if queue.producer and queue.producer.shuffles]
        users = [op for one in producers for op in self._graph.get_tensor_by_name(one.items).consumers()]
        return {op.name for op in users if op.type == "RandomShuffle"}

    def _draws(self, copy: Copy) -> list[Place]:
        shuffles = self._list_shuffles()
        return [place for place in copy.draws() if place.function or place.node.name not in shuffles]

    def _settings(self) -> Settings:
        batch = self._take.batch
        has_threads = any(sum(feed.threads for feed in queue.feeds) > 1 for queue in self._queues)
        takes_at_once = any(len(take.ops) > 1 for work in self._work.upstream() for take in work.takes)
        return Settings(
            routes=tuple(map(self._route, _chains(self._work))),
            drops_last=batch is not None and not batch.allows_smaller,
            shared_seeds=shared_seeds(self._draws(self._copy)),
            is_parallel=has_threads or takes_at_once,
        )

    def _route(self, chain: list[Queue]) -> Route:
        producer, source = chain[0].producer, chain[0].feeds[0].work
        if producer is None and (source.calls_python or source.random_ops or not source.is_endless):
            raise Unproved("its first queue is not filled from a list, epoch after epoch, as a producer's is")
        items = len(self._reader.evaluate(self._copy, [producer.items])[0]) if producer and producer.shuffles else 0
        shuffles = [queue.shuffle for queue in chain if queue.shuffle]
        seeds = [shuffle.seeds for shuffle in shuffles] + ([producer.seeds] if producer and items > 1 else [])
        return Route(
            epochs=producer.epochs if producer else None,
            shuffled_items=items,
            shuffled_records=max((max(shuffle.min_after_dequeue, 2) for shuffle in shuffles), default=0),
            shuffles_later=bool(shuffles),
            seeds=tuple(filter(None, seeds)) if all(seeds) else (),
        )


def _chains(work: Work) -> Iterator[list[Queue]]:
    """The queues on the way from each source, from the first to the last."""
    for take in work.takes:
        before = take.queue.feeds[0].work
        for chain in _chains(before) if before.takes else [[]]:
            yield [*chain, take.queue]


def _runners_of(graph: Graph, queues: Sequence[Queue]) -> list[QueueRunner]:
    names = {queue.op for queue in queues}
    kind = tensorflow().train.QueueRunner
    items = [item for key in graph.get_all_collection_keys() for item in graph.get_collection(key)]
    return list({id(item): item for item in items if isinstance(item, kind) and queue_name(item) in names}.values())
