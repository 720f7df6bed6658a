"""An endless input must go on giving records. Where a queue would wait for ever, the dataset raises an error."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable

from tf1pipe.graph.compat import as_written, map_dataset, tensorflow
from tf1pipe.graph.lifting.plan import Queue, Take, Work

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Tensor
    from tensorflow.compat.v1.data import Dataset

Gives = Callable[..., "Tensor"]  # whether an element leads to any record

PATIENCE = 100_000  # elements in a row that lead to none, where a trial epoch would prove nothing
_ADVICE = "so an endless input would wait for ever. Look for empty files, or a condition that is never true."


def repeats_itself(queue: Queue) -> bool:
    """Whether each epoch of the queue has the same records, and an extra one would do no harm."""
    if queue.producer is None:
        return all(work_repeats_itself(feed.work) for feed in queue.feeds)
    work = queue.feeds[0].work
    return not work.calls_python and len(work.random_ops) <= queue.producer.shuffles


def work_repeats_itself(work: Work) -> bool:
    if work.calls_python or work.random_ops or len(work.takes) > 1:
        return False
    return all(_keeps_to_epochs(take) and repeats_itself(take.queue) for take in work.takes)


def _keeps_to_epochs(take: Take) -> bool:
    return len(take.ops) == 1 and (take.batch is None or take.reader is not None)


def after_trial(dataset: Dataset, epoch: Dataset, gives: Gives, line: str) -> Dataset:
    """The dataset, once one epoch has been read as far as its first record."""
    tf = tensorflow()

    def check(is_found: Tensor) -> Tensor:
        message = f"{line}: a whole epoch gives no record here, {_ADVICE}"
        with tf.control_dependencies([tf.Assert(is_found, [message])]):
            return tf.identity(is_found)

    found = map_dataset(epoch.filter(as_written(gives)), lambda *_: tf.constant(True))
    verdict = found.concatenate(tf.data.Dataset.from_tensors(False)).take(1)
    return after(map_dataset(verdict, check), dataset)


def watched(dataset: Dataset, gives: Gives, line: str) -> Dataset:
    """The dataset, with an error after too long a run of elements that lead to no record."""
    tf = tensorflow()

    def step(idle: Tensor, element: Any) -> tuple[Tensor, Any]:
        idle = tf.where(gives(*element), 0, idle + 1)
        message = f"{line}: {PATIENCE:,} tries in a row gave no record here, {_ADVICE}"
        with tf.control_dependencies([tf.Assert(idle < PATIENCE, [message])]):
            return tf.identity(idle), element

    return dataset.apply(tf.data.experimental.scan(0, as_written(step)))


def after(preparation: Dataset, dataset: Dataset) -> Dataset:
    """Each pass over the result first runs the preparation, which has one element."""
    return preparation.flat_map(as_written(lambda _: dataset))
