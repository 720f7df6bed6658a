"""A queue pipeline as plain data. Operations and tensors go by their names in the graph.

A plan is read from its end. :class:`Work` computes tensors from what it takes. A :class:`Take` draws on a
:class:`Queue`, perhaps through a :class:`Reader` or by the batch. A :class:`Feed` fills that queue with more work.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator, NamedTuple


class Seeds(NamedTuple):
    """As an operation holds them. Where only the call was given a seed, that is ``op``."""

    graph: int
    op: int


class Sparse(NamedTuple):
    """A sparse tensor on its way into a queue."""

    component: int
    indices: str
    values: str
    dense_shape: str


@dataclass(frozen=True)
class Work:
    """The operations of one run, between what it takes from queues and what it gives."""

    takes: tuple[Take, ...]  # side by side; none at the start of a pipeline
    ops: tuple[str, ...]  # in the order of their making, without the takes and the counters
    outputs: tuple[str, ...]
    effects: tuple[str, ...]  # operations that must run, though no output needs them
    counters: tuple[str, ...]  # of ``limit_epochs``
    limit: int | None  # the runs that those allow
    variables: tuple[str, ...]  # which keep their initial values
    tables: tuple[str, ...]
    random_ops: tuple[str, ...]
    is_seeded: bool  # whether any of those has a seed
    calls_python: bool

    @property
    def is_endless(self) -> bool:
        return self.limit is None and all(take.queue.is_endless for take in self.takes)

    @property
    def is_generator(self) -> bool:
        """Whether Python itself makes the records, and so may say when they have ended."""
        return self.calls_python and not self.takes

    def upstream(self) -> Iterator[Work]:
        """This work and all that leads to it."""
        yield self
        for take in self.takes:
            yield from take.queue.upstream()


@dataclass(frozen=True)
class Reader:
    kind: str  # tfrecord, fixed, text, whole or identity
    compression: str = ""
    skip_header_lines: int = 0
    record_bytes: int = 0
    header_bytes: int = 0
    footer_bytes: int = 0
    hop_bytes: int = 0

    @property
    def has_one_record_a_file(self) -> bool:
        return self.kind in ("whole", "identity")


@dataclass(frozen=True)
class Batch:
    """Of ``dequeue_many``, ``dequeue_up_to`` or ``read_up_to``."""

    size: int | None  # None where the graph computes it
    size_tensor: str
    allows_smaller: bool


@dataclass(frozen=True)
class Take:
    """A read or a dequeue."""

    ops: tuple[str, ...]  # several where one run takes several in a row, as for a model's towers
    queue: Queue
    batch: Batch | None
    reader: Reader | None
    reader_op: str  # or "" for a dequeue
    used: tuple[int, ...]  # which outputs the work needs

    @property
    def uses_key(self) -> bool:
        return self.reader is not None and 0 in self.used


@dataclass(frozen=True)
class Feed:
    """An enqueue that a ``QueueRunner`` repeats."""

    op: str
    work: Work
    components: tuple[str, ...]  # "" in the place of a sparse one
    sparse: tuple[Sparse, ...]
    many: bool
    keep: str  # the ``keep_input`` of ``maybe_batch``, or ""
    keeps_rows: bool  # whether that is a vector
    threads: int


@dataclass(frozen=True)
class Producer:
    """A queue that is filled with the rows of one tensor, epoch after epoch."""

    items: str  # that tensor, before any shuffle
    epochs: int | None
    shuffles: bool
    seeds: Seeds | None


@dataclass(frozen=True)
class Shuffle:
    min_after_dequeue: int
    seeds: Seeds | None


@dataclass(frozen=True)
class Queue:
    op: str
    # The feeds of one branch share out the records of one source. Each branch has a source of its own.
    branches: tuple[tuple[Feed, ...], ...]
    capacity: int  # negative for no limit
    shuffle: Shuffle | None
    pads: bool
    producer: Producer | None  # a summary of the only feed, where it is that of an input producer

    @property
    def feeds(self) -> tuple[Feed, ...]:
        return tuple(feed for branch in self.branches for feed in branch)

    @property
    def is_endless(self) -> bool:
        return any(feed.work.is_endless for feed in self.feeds)

    def upstream(self) -> Iterator[Work]:
        for feed in self.feeds:
            yield from feed.work.upstream()


def queues_of(work: Work) -> list[Queue]:
    """Each queue once, from the last to the first."""
    return list({take.queue.op: take.queue for one in work.upstream() for take in one.takes}.values())


def is_ordered(work: Work) -> bool:
    """Whether the queues give their records in the order in which they are stored."""
    for queue in queues_of(work):
        is_shuffled = queue.shuffle is not None or (queue.producer is not None and queue.producer.shuffles)
        if is_shuffled or sum(feed.threads for feed in queue.feeds) > 1:
            return False
    return all(len(take.ops) == 1 for one in work.upstream() for take in one.takes)
