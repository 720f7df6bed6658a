"""Build the dataset that a plan describes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Callable, Sequence

from tf1pipe.graph.compat import as_version_1, as_written, map_dataset, tensorflow
from tf1pipe.graph.lifting import elements, passes, progress, reading
from tf1pipe.graph.lifting.copying import Copier, Named
from tf1pipe.graph.lifting.elements import Element
from tf1pipe.graph.lifting.plan import Feed, Queue, Reader, Take, Work, queues_of
from tf1pipe.graph.lifting.refusal import line_of
from tf1pipe.graph.lifting.values import Values

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, Tensor
    from tensorflow.compat.v1.data import Dataset

_LEAST_SHUFFLE_BUFFER = 1000
_SEED_RANGE = 2**31 - 1


def assemble(plan: Work, graph: Graph, values: Values, pack: Callable[[Named], Any]) -> Dataset:
    """``pack`` makes an element of the plan's outputs."""
    tf = tensorflow()
    copier = Copier(graph, values)
    assembly = _Assembly(graph, values, copier)
    if _has_seed(plan):
        dataset = passes.by_number(lambda number: replace(assembly, earlier_passes=number).results(plan, pack))
    else:
        dataset = assembly.results(plan, pack)
    tables = sorted({table for work in plan.upstream() for table in work.tables})
    if tables:
        fill = copier.table_fills(tables)
        dataset = progress.after(map_dataset(tf.data.Dataset.range(1), lambda _: fill({})), dataset)
    if plan.is_endless and not any(work.is_generator for work in plan.upstream()):
        dataset = dataset.repeat()  # which never comes round, but lets Keras see that it must be told the steps
    return dataset.prefetch(2)


@dataclass(frozen=True)
class _Assembly:
    graph: Graph
    values: Values
    copier: Copier
    earlier_passes: Tensor = 0  # counted only where there is a seed
    is_trial: bool = False  # one epoch of whatever is endless, in any order

    def results(self, plan: Work, pack: Callable[[Named], Any]) -> Dataset:
        last = self.copier.work(plan)
        names = elements.taken_names(plan, [plan], self.graph)

        def mapped(inputs: Dataset) -> Dataset:
            return _map([plan], inputs, lambda *element: pack(last(dict(zip(names, element)))), threads=1)

        return self._drawing_anew([plan], self.inputs([plan]), mapped)

    def inputs(self, works: Sequence[Work], threads: int = 1) -> Dataset:
        """What each run takes, for works that share their sources."""
        tf, first = tensorflow(), works[0]
        if not first.takes:
            runs = 1 if self.is_trial and first.limit is None else first.limit
            return tf.data.Dataset.from_tensors((0,)).repeat(runs)
        taken = [self._taken(takes, threads) for takes in zip(*(work.takes for work in works))]
        dataset = taken[0]
        if len(taken) > 1:
            dataset = map_dataset(tf.data.Dataset.zip(tuple(taken)), lambda *parts: sum(parts, ()))
        return dataset if first.limit is None else dataset.take(first.limit)

    def _taken(self, takes: Sequence[Take], threads: int) -> Dataset:
        take = takes[0]
        size = self.values.size_of(take.batch) if take.batch else None
        dataset = self._queue(take.queue, 1 if take.reader else size or 1)
        if take.reader:
            dataset = self._read(dataset, takes, take.reader, size, threads)
        elif take.batch:
            drops = not take.batch.allows_smaller
            if take.queue.pads:
                dataset = dataset.padded_batch(size, elements.shapes_of(dataset), drop_remainder=drops)
            else:
                dataset = dataset.batch(size, drop_remainder=drops)
        return elements.in_groups(dataset, len(take.ops)) if len(take.ops) > 1 else dataset

    def _read(self, names: Dataset, takes: Sequence[Take], reader: Reader, size: int | None, threads: int) -> Dataset:
        take = takes[0]
        has_keys = any(one.uses_key for one in takes)
        is_exact = reading.has_exact_twin(self.values.file_names(take.queue), reader)

        def only_record_of(name: Tensor) -> Element:
            value = reading.only_record_of(name, reader)
            return (name, value) if has_keys else (value,)

        def records_of(name: Tensor) -> Dataset:
            records = reading.records_of(name, reader, is_exact)
            if has_keys:
                records = reading.with_keys(records, name, reader)
            else:
                records = tensorflow().data.Dataset.zip((records,))
            return records if size is None else records.batch(size)  # read_up_to stops at the end of a file

        def has_records(name: Tensor) -> Tensor:
            return reading.records_of(name, reader, is_exact).take(1).reduce(False, as_written(lambda *_: True))

        if reader.has_one_record_a_file and size is None:
            return map_dataset(names, only_record_of, _parallel(threads))
        if take.queue.is_endless and not self.is_trial:
            epoch = self._trial()._queue(take.queue, 1) if progress.repeats_itself(take.queue) else None
            names = self._guarded(names, epoch, has_records, take.ops[0])
        readers = len({one.reader_op for one in takes})
        return names.interleave(as_written(records_of), cycle_length=readers)

    def _queue(self, queue: Queue, batch_size: int) -> Dataset:
        tf = tensorflow()
        branches = [self._shaped(self._branch(queue, feeds), queue) for feeds in queue.branches]
        dataset = branches[0]
        if len(branches) > 1:
            turns = tf.data.Dataset.range(len(branches)).repeat()
            dataset = tf.data.experimental.choose_from_datasets(branches, turns)  # until every branch has ended
        if queue.shuffle is None or self.is_trial:
            return dataset
        # The queue draws from at least min_after_dequeue records, and from as many as its capacity if it is ahead.
        least = queue.shuffle.min_after_dequeue + batch_size
        ahead = _LEAST_SHUFFLE_BUFFER if queue.capacity < 0 else min(queue.capacity, _LEAST_SHUFFLE_BUFFER)
        seeds = queue.shuffle.seeds
        seed = None if seeds is None else (seeds.graph * 31 + seeds.op) % _SEED_RANGE + self.earlier_passes
        return dataset.shuffle(max(least, ahead), seed)

    def _branch(self, queue: Queue, feeds: Sequence[Feed]) -> Dataset:
        """The single records that these feeds enqueue."""
        tf, feed = tensorflow(), feeds[0]
        dataset = self._enqueued(feeds)
        gives = partial(elements.gives_records, feed)
        has_rows = not feed.many or elements.always_has_rows(dataset)
        if feed.work.is_endless and not self.is_trial and (feed.keep or not has_rows):
            if queue.producer:
                is_repeated = progress.repeats_itself(queue)
            else:
                is_repeated = all(progress.work_repeats_itself(one.work) for one in feeds) and len(feeds) == 1
            dataset = self._guarded(dataset, self._trial()._enqueued(feeds) if is_repeated else None, gives, feed.op)
        if feed.keep and not feed.keeps_rows:
            dataset = map_dataset(dataset.filter(as_written(gives)), lambda *element: element[:-1])
        if feed.many:
            dataset = dataset.flat_map(as_written(lambda *rows: tf.data.Dataset.from_tensor_slices(rows)))
        return dataset

    def _enqueued(self, feeds: Sequence[Feed]) -> Dataset:
        """What each run passes to the enqueue. Feeds that share a source take its records in turn."""
        tf = tensorflow()
        works = [feed.work for feed in feeds]
        threads = sum(feed.threads for feed in feeds)
        dataset = self.inputs(works, threads)
        names = [elements.taken_names(work, works, self.graph) for work in works]
        if all(_passes_on(feed, taken) for feed, taken in zip(feeds, names)):
            return dataset
        copies = [self.copier.work(work) for work in works]

        def run(at: int, *element: Tensor) -> Element:
            return elements.enqueued(feeds[at], copies[at](dict(zip(names[at], element))))

        def in_turn(turn: Tensor, element: Element) -> Element:
            return tuple(tf.switch_case(turn, [partial(run, at, *element) for at in range(len(feeds))]))

        def mapped(inputs: Dataset) -> Dataset:
            if len(feeds) == 1:
                return _map(works, inputs, lambda *element: run(0, *element), threads)
            turns = tf.data.Dataset.from_tensor_slices(tf.range(len(feeds))).repeat()
            return _map(works, tf.data.Dataset.zip((turns, inputs)), in_turn, threads)

        return self._drawing_anew(works, dataset, mapped)

    def _drawing_anew(self, works: Sequence[Work], inputs: Dataset, mapped: Callable[[Dataset], Dataset]) -> Dataset:
        """A generator is left alone, as each extra run would cost one of its records."""
        if self.is_trial or works[0].is_generator or not any(work.is_seeded for work in works):
            return mapped(inputs)
        return passes.with_draws_spent(inputs, mapped, self.earlier_passes * len(works))

    def _shaped(self, dataset: Dataset, queue: Queue) -> Dataset:
        """A queue with shapes checks each record against them."""
        tf = tensorflow()
        shapes = [tf.TensorShape(shape) for shape in self.graph.get_operation_by_name(queue.op).get_attr("shapes")]
        for sparse in queue.feeds[0].sparse:
            shapes[sparse.component] = tf.TensorShape([3])
        return elements.with_shapes(dataset, shapes)

    def _trial(self) -> _Assembly:
        return replace(self, is_trial=True)

    def _guarded(self, dataset: Dataset, epoch: Dataset | None, gives: progress.Gives, op: str) -> Dataset:
        line = line_of(self.graph.get_operation_by_name(op))
        if epoch is None:
            return progress.watched(dataset, gives, line)
        return progress.after_trial(dataset, epoch, gives, line)


def _map(works: Sequence[Work], inputs: Dataset, function: Callable[..., Any], threads: int) -> Dataset:
    if works[0].is_generator:
        # By TensorFlow 1's rule, a StopIteration ends the dataset as it ends the queue.
        return as_version_1(inputs).map(as_written(function))
    if any(work.is_seeded for work in works):
        # Threads would deal out the draws by chance, and part a picture from the mask that shares its seed.
        return map_dataset(inputs, function)
    return map_dataset(inputs, function, _parallel(threads))


def _parallel(threads: int) -> int | None:
    return threads if threads > 1 else None


def _passes_on(feed: Feed, taken: list[str]) -> bool:
    return not feed.work.ops and not feed.keep and list(feed.components) == taken


def _has_seed(plan: Work) -> bool:
    shuffles = [queue.shuffle for queue in queues_of(plan) if queue.shuffle]
    return any(work.is_seeded for work in plan.upstream()) or any(shuffle.seeds for shuffle in shuffles)
