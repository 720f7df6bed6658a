"""Run a pipeline as its queues, which are the oracle, and as the dataset that is lifted from it."""

import itertools

import numpy as np

from tests.graph.running import new_session
from tf1pipe.graph import to_dataset
from tf1pipe.graph.compat import tensorflow, without_deprecations

tf = tensorflow()


def plain(value):
    """Lists and dictionaries that compare by value."""
    if isinstance(value, dict):
        return {key: plain(one) for key, one in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(one) for one in value]
    return value if isinstance(value, bytes) else np.asarray(value).tolist()


def drain(session, tensors, most=None):
    found = []
    try:
        for _ in itertools.islice(itertools.count(), most):
            found.append(plain(session.run(tensors)))
    except tf.errors.OutOfRangeError:
        pass
    return found


def from_queues(build, most=None):
    with tf.Graph().as_default(), without_deprecations():
        tf.get_variable_scope().set_use_resource(False)
        tensors = build()
        with new_session(tf) as session:
            session.run([tf.global_variables_initializer(), tf.local_variables_initializer(), tf.tables_initializer()])
            coordinator = tf.train.Coordinator()
            threads = tf.train.start_queue_runners(session, coordinator)
            found = drain(session, tensors, most)
            coordinator.request_stop()
            coordinator.join(threads)
    return found


def from_dataset(build, most=None):
    with tf.Graph().as_default(), without_deprecations():
        tensors = tf.data.make_one_shot_iterator(to_dataset(build)).get_next()
        with new_session(tf) as session:
            return drain(session, tensors, most)


def same_batches(build, most=None):
    found = from_dataset(build, most)
    assert found
    assert found == from_queues(build, most)
    return found


def rows(batches):
    """The records in batches of several tensors."""
    return [row for batch in batches for row in zip(*batch)]


def same_records(build):
    found = rows(from_dataset(build))
    assert found
    assert sorted(found) == sorted(rows(from_queues(build)))
    return found


def numbers(count, epochs=1):
    return tf.train.range_input_producer(count, epochs, shuffle=False).dequeue()


def files(names, epochs=1):
    return tf.train.string_input_producer(names, epochs, shuffle=False)


def hand_made(queue, *enqueues):
    tf.train.add_queue_runner(tf.train.QueueRunner(queue, list(enqueues)))
    return queue
