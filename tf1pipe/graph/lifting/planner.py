"""Cut a graph at its reads and dequeues, and describe the stages between them."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Hashable, Sequence

from tf1pipe.graph.lifting import state
from tf1pipe.graph.lifting.enqueues import Enqueue, enqueues_of, runner_threads, sparse_of
from tf1pipe.graph.lifting.plan import Batch, Feed, Producer, Queue, Reader, Shuffle, Take, Work
from tf1pipe.graph.lifting.refusal import line_of, refusal
from tf1pipe.graph.lifting.walking import PYTHON_CALLS, ancestors, constant, nodes_in, seeds_of

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, Operation, Tensor

_QUEUES = ("FIFOQueueV2", "PaddingFIFOQueueV2", "RandomShuffleQueueV2")
_READS = ("ReaderReadV2", "ReaderReadUpToV2")
_DEQUEUES = ("QueueDequeueV2", "QueueDequeueManyV2", "QueueDequeueUpToV2")
_BATCHED = ("ReaderReadUpToV2", "QueueDequeueManyV2", "QueueDequeueUpToV2")
_COUNTERS = ("CountUpTo", "ResourceCountUpTo")
_READERS = {
    "TFRecordReaderV2": "tfrecord",
    "FixedLengthRecordReaderV2": "fixed",
    "TextLineReaderV2": "text",
    "WholeFileReaderV2": "whole",
    "IdentityReaderV2": "identity",
}


def plan_of(tensors: Sequence[Tensor]) -> Work:
    """The pipeline that gives these tensors, or a ``NoEquivalent`` error. Their graph is left as it is."""
    planner = _Planner(tensors[0].graph)
    work = planner.work(tensors, [])
    planner.check_unshared(work, {})
    return work


class _Planner:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._threads = runner_threads(graph)
        self._queues: dict[Operation, Queue] = {}
        self._begun: set[Operation] = set()

    def work(self, outputs: Sequence[Tensor], effects: Sequence[Operation]) -> Work:
        found = ancestors([*(tensor.op for tensor in outputs), *effects], stop=_is_boundary)
        ops = [op for op in found if not _is_boundary(op)]
        counters = [op for op in found if op.type in _COUNTERS]
        needed = {tensor.name for tensor in outputs} | {tensor.name for op in ops for tensor in op.inputs}
        nodes = {op: nodes_in(op) for op in ops}
        for op in reversed(ops):
            _check_no_queue(op, [node.op for node in nodes[op]])
        for op in ops:
            state.check_work(op)
        random = [(op, node) for op in ops for node in nodes[op] if "seed2" in node.attr]
        return Work(
            takes=self._takes([op for op in found if op.type in _READS + _DEQUEUES], needed),
            ops=_names(ops),
            outputs=_names(outputs),
            effects=_names(effects),
            counters=_names(counters),
            limit=min((_limit_of(op, needed) for op in counters), default=None),
            variables=_names([op for op in ops if op.type in state.VARIABLES]),
            tables=_names([op for op in ops if op.type in state.TABLES]),
            random_ops=tuple(dict.fromkeys(op.name for op, _ in random)),
            is_seeded=any(seeds_of(node) for _, node in random),
            calls_python=any(node.op in PYTHON_CALLS for op in ops for node in nodes[op]),
        )

    def _takes(self, ops: list[Operation], needed: set[str]) -> tuple[Take, ...]:
        """One for each queue."""
        takes: dict[str, Take] = {}
        for op in ops:
            take = self._take(op, needed)
            first = takes.get(take.queue.op)
            if first is None:
                takes[take.queue.op] = take
            elif _source_of(first) == _source_of(take) and first.used == take.used and _read_in_turn(first, take):
                takes[take.queue.op] = replace(first, ops=first.ops + take.ops)
            else:
                raise self._shared(first, take)
        return tuple(takes.values())

    def _take(self, op: Operation, needed: set[str]) -> Take:
        reader = op.inputs[0].op if op.type in _READS else None
        queue = op.inputs[1 if reader else 0].op
        if queue.type in ("Switch", "Enter"):
            raise _conditional(op)
        return Take(
            ops=(op.name,),
            queue=self._queue(queue),
            batch=_batch_of(op) if op.type in _BATCHED else None,
            reader=_reader_of(reader) if reader else None,
            reader_op=reader.name if reader else "",
            used=tuple(tensor.value_index for tensor in op.outputs if tensor.name in needed),
        )

    def _queue(self, op: Operation) -> Queue:
        if op in self._queues:
            return self._queues[op]
        if op.type == "PriorityQueueV2":
            raise refusal(op, "a PriorityQueue's order depends on timing. Sort the records, and use a FIFOQueue.")
        if op.type not in _QUEUES:
            raise refusal(op, "the queue is chosen as the graph runs. Choose it in Python, and make a dataset of each.")
        if op in self._begun:
            raise refusal(op, "this queue is filled from itself. To repeat records, use a producer's num_epochs.")
        self._begun.add(op)
        enqueues = enqueues_of(op, self._threads)
        feeds = [self._feed(enqueue, threads) for enqueue, threads in enqueues]
        branches: dict[Hashable, list[Feed]] = {}
        for feed in feeds:
            sources = tuple((_source_of(take), len(take.ops)) for take in feed.work.takes)
            form = (feed.many, bool(feed.keep), feed.keeps_rows)
            generator = feed.op if feed.work.is_generator else ""  # each may end at a time of its own
            branches.setdefault((sources, feed.work.counters, form, generator), []).append(feed)
        shuffles = op.type == "RandomShuffleQueueV2"
        self._queues[op] = Queue(
            op=op.name,
            branches=tuple(map(tuple, branches.values())),
            capacity=op.get_attr("capacity"),
            shuffle=Shuffle(op.get_attr("min_after_dequeue"), seeds_of(op.node_def)) if shuffles else None,
            pads=op.type == "PaddingFIFOQueueV2",
            producer=_producer_of(feeds[0], enqueues[0][0]) if len(feeds) == 1 and op.type == "FIFOQueueV2" else None,
        )
        return self._queues[op]

    def _feed(self, enqueue: Enqueue, threads: int) -> Feed:
        found = [sparse_of(at, value) for at, value in enumerate(enqueue.values)]
        components = tuple("" if one else value.name for one, value in zip(found, enqueue.values))
        sparse = tuple(one for one in found if one)
        keep = "" if enqueue.keep is None else enqueue.keep.name
        names = [*components, *(name for one in sparse for name in (one.indices, one.values, one.dense_shape)), keep]
        work = self.work([self._graph.get_tensor_by_name(name) for name in names if name], enqueue.effects)
        keeps_rows = enqueue.keep is not None and enqueue.keep.shape.ndims == 1
        return Feed(enqueue.op.name, work, components, sparse, enqueue.many, keep, keeps_rows, threads)

    def check_unshared(self, work: Work, takers: dict[str, Take]) -> None:
        """Raise if two stages would compete for one queue's records, or for one reader's place in its file."""
        for take in work.takes:
            if take.queue.op in takers:
                raise self._shared(takers[take.queue.op], take)
            takers[take.queue.op] = take
            if take.reader and not take.reader.has_one_record_a_file:
                if take.reader_op in takers:
                    op = self._graph.get_operation_by_name(take.ops[0])
                    raise refusal(op, "this reader reads from two queues, and mixes their files. Make one for each.")
                takers[take.reader_op] = take
            for branch in take.queue.branches:
                self.check_unshared(branch[0].work, takers)

    def _shared(self, first: Take, second: Take) -> Exception:
        one, other = (self._graph.get_operation_by_name(take.ops[0]) for take in (first, second))
        elsewhere = "" if one is other else f" (the other takes them at {line_of(one)})"
        return refusal(
            other,
            f"two parts of the pipeline compete for the records that are taken here{elsewhere}, so each gets only "
            "some, and their values do not belong together. Read once, and pass all of a record's tensors to one "
            "batch call. For inputs that are meant to be apart, make a dataset of each.",
        )


def _names(items: Sequence[Operation] | Sequence[Tensor]) -> tuple[str, ...]:
    return tuple(item.name for item in items)


def _is_boundary(op: Operation) -> bool:
    return op.type in _READS + _DEQUEUES + _COUNTERS


def _source_of(take: Take) -> Hashable:
    """Equal for takes that would do as well with each other's records."""
    batch = take.batch and (take.batch.size or take.batch.size_tensor, take.batch.allows_smaller)
    return take.queue.op, take.reader, batch


def _read_in_turn(first: Take, second: Take) -> bool:
    """Two readers of many records a file would each keep to a file of their own."""
    return first.reader is None or first.reader.has_one_record_a_file or first.reader_op == second.reader_op


def _check_no_queue(op: Operation, types: list[str]) -> None:
    if any(one in _READS + _DEQUEUES for one in types):
        raise _conditional(op)
    if any(one.startswith(("Queue", "Reader")) for one in types):
        raise refusal(
            op,
            f"the result depends on this {op.type}, and a dataset has no queue or reader to use it on. "
            "Leave it out of what build() returns. To number the records, use the dataset's enumerate().",
        )


def _conditional(op: Operation) -> Exception:
    return refusal(
        op,
        "records are taken inside a cond or a loop here, and a dataset takes the same on every step. "
        "Choose in Python and make a dataset of each input, or take the records first, as one batch.",
    )


def _limit_of(counter: Operation, needed: set[str]) -> int:
    start = constant(state.variable_initializer(counter.inputs[0].op).inputs[1])
    if start is None or counter.outputs[0].name in needed:
        raise refusal(counter, "a dataset cannot keep this counter. Use tf.train.range_input_producer.")
    return int(counter.get_attr("limit") - start)


def _batch_of(op: Operation) -> Batch:
    tensor = op.inputs[-1]
    size = constant(tensor)
    if size is None:
        work = _Planner(op.graph).work([tensor], [])
        if work.takes or work.random_ops or work.calls_python:
            raise refusal(op, "the batch size changes from step to step. Use a fixed one.")
    elif size < 1:
        raise refusal(op, f"the batch size is {size}. Use one of at least 1.")
    return Batch(None if size is None else int(size), tensor.name, op.type != "QueueDequeueManyV2")


def _reader_of(op: Operation) -> Reader:
    if op.type not in _READERS:
        raise refusal(op, f"tf.data has no twin of {op.type}. Read the files with tf.data.Dataset.from_generator.")
    present = op.node_def.attr
    numbers = {field.name: op.get_attr(field.name) for field in fields(Reader) if field.name in present}
    compression = [op.get_attr(name).decode() for name in ("compression_type", "encoding") if name in present]
    return Reader(_READERS[op.type], "".join(compression), **numbers)


def _producer_of(feed: Feed, enqueue: Enqueue) -> Producer | None:
    if feed.work.takes or not feed.many or feed.keep or len(enqueue.values) > 1:
        return None
    items = enqueue.values[0]
    if feed.work.counters and items.op.type == "Identity":
        items = items.op.inputs[0]
    if items.op.type != "RandomShuffle":
        return Producer(items.name, feed.work.limit, False, None)
    return Producer(items.op.inputs[0].name, feed.work.limit, True, seeds_of(items.op.node_def))
