"""Any preprocessing comes along, and the dataset serves wherever a dataset does."""

import collections
import contextlib
import gc
import time

import numpy as np
import pytest

from tests import data
from tests.graph.lifting.twins import drain, from_dataset, numbers, plain, rows, same_batches, tf
from tests.graph.running import new_session
from tf1pipe.graph import to_dataset
from tf1pipe.graph.compat import release
from tf1pipe.graph.lifting.plan import is_ordered
from tf1pipe.graph.lifting.planner import plan_of

Pair = collections.namedtuple("Pair", "left right")
eager = pytest.mark.skipif(release() < (2, 0), reason="eager execution is TensorFlow 2's default")


def table():
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["1", "2"], [10, 20]), -1)


def picture(number):
    files = [data.encoded(data.picture(at), "JPEG" if at % 2 else "PNG") for at in range(5)]
    return tf.reshape(tf.image.decode_image(tf.gather(files, number)), [12, 16, 3])


def summarised(number):
    tf.summary.scalar("number", number)
    with tf.control_dependencies([tf.assert_less(number, 5)]):
        return tf.identity(number)


WORK = {
    "cond": lambda n: tf.cond(n > 2, lambda: n * 2, lambda: tf.py_func(lambda one: -one, [n], tf.int32) + n * 0),
    "loop": lambda n: tf.while_loop(lambda at, _: at < n, lambda at, total: (at + 1, total + at), [0, 0])[1],
    "map_fn": lambda n: tf.map_fn(lambda one: one * n, tf.range(3)),
    "py_function": lambda n: tf.py_function(lambda one: one + 1, [n], tf.int32),
    "table": lambda n: table().lookup(tf.as_string(n)),
    "pictures": picture,
    "summary": summarised,
}


def test_preprocessing_before_a_batch_and_with_none():
    def build():
        number = numbers(5)
        values = {name: work(number) for name, work in WORK.items()}
        values["cond"].set_shape([])
        values["py_function"].set_shape([])
        other = numbers(5)
        return tf.train.batch(values, 2), {name: work(other) for name, work in WORK.items()}

    assert len(same_batches(build)) == 2


def test_devices_that_are_not_here_are_ignored():
    def build():
        with tf.device("/job:worker/gpu:7"):
            return numbers(3) + tf.Variable(1, trainable=False)

    assert from_dataset(build) == [1, 2, 3]


def test_tables_of_two_datasets_stay_apart(here):
    def build(words):
        (here / words).write_text("\n".join(words))
        source = tf.lookup.TextFileInitializer(words, tf.string, -2, tf.int64, -1)
        return tf.lookup.StaticHashTable(source, -1, name="words").lookup(tf.gather(["a", "b"], numbers(2)))

    with tf.Graph().as_default(), new_session(tf) as session:
        both = tf.data.Dataset.zip((to_dataset(lambda: build("ab")), to_dataset(lambda: build("ba"))))
        iterator = tf.data.make_initializable_iterator(both)
        for _ in range(2):
            session.run(iterator.initializer)
            assert drain(session, iterator.get_next()) == [[0, 1], [1, 0]]


def test_a_py_func_outlives_the_graph_that_it_was_made_in():
    with tf.Graph().as_default(), new_session(tf) as session:
        dataset = to_dataset(lambda: tf.py_func(lambda n: n + n, [numbers(3)], tf.int32))
        tensor = tf.data.make_one_shot_iterator(dataset).get_next()
        del dataset
        gc.collect()
        assert drain(session, tensor) == [0, 2, 4]


def test_a_py_func_that_stops_part_way_is_an_error():
    def build():
        return tf.train.batch([tf.reshape(tf.py_func(lambda _: next(iter(())), [numbers(3)], tf.int32), [])], 1)

    with pytest.raises(tf.errors.InvalidArgumentError):
        from_dataset(build)


def test_nesting_and_static_shapes():
    def build():
        number = numbers(4)
        value = tf.py_func(lambda n: np.full(3, n), [number], tf.int32)
        value.set_shape([3])
        batch = tf.train.batch([number, value], 2)
        loose = tf.py_func(np.copy, batch[:1], tf.int32)
        loose.set_shape([2])
        return {"pair": Pair(batch, [loose]), "count": 4, "ragged": tf.ragged.range(batch[0])}

    with tf.Graph().as_default(), new_session(tf) as session:
        element = tf.data.make_one_shot_iterator(to_dataset(build)).get_next()
        (labels, values), (loose,) = element["pair"].left, element["pair"].right
        assert [one.shape.as_list() for one in (labels, values, loose)] == [[2], [2, 3], [2]]
        found = session.run(element)
    assert (found["count"], found["ragged"].to_list()) == (4, [[], [0]])
    assert plain(found["pair"]) == [[[0, 1], [[0] * 3, [1] * 3]], [[0, 1]]]


def noisy(op_seed=None, graph_seed=None, threads=1):
    def build():
        tf.set_random_seed(graph_seed)
        number = numbers(10, 2)
        in_cond = tf.cond(number >= 0, lambda: tf.random_uniform([], seed=op_seed), lambda: 0.0)
        return tf.train.batch([tf.random_uniform([], seed=op_seed), in_cond], 5, num_threads=threads)

    return build


@pytest.mark.parametrize("seeds", [{}, {"op_seed": 1}, {"graph_seed": 1}])
def test_random_work_differs_by_record_and_epoch(seeds):
    batches = same_batches(noisy(**seeds)) if seeds else from_dataset(noisy())
    assert [len(set(column)) for column in zip(*rows(batches))] == [20, 20]


def test_operations_with_one_seed_draw_alike_despite_threads():
    def build():
        slow = tf.py_func(lambda n: time.sleep(n % 3 / 500) or n, [numbers(60)], tf.int32)
        first = tf.random_uniform([], seed=5)
        with tf.control_dependencies([slow]):
            return tf.train.batch([first, tf.random_uniform([], seed=5)], 10, num_threads=4)

    assert {one == other for one, other in rows(from_dataset(build))} == {True}


def shuffled(seed=None):
    number = tf.train.range_input_producer(30, 2, seed=seed).dequeue()
    return tf.train.shuffle_batch([number], 30, 40, 5, seed=seed)


def test_a_seed_repeats_the_order():
    first = from_dataset(lambda: shuffled(0))
    assert first == from_dataset(lambda: shuffled(0)) != from_dataset(lambda: shuffled(1))
    assert first[0] != first[1]
    assert from_dataset(shuffled) != from_dataset(shuffled)


def test_the_seed_of_the_callers_graph_applies():
    def order():
        with tf.Graph().as_default(), new_session(tf) as session:
            tf.set_random_seed(0)
            return drain(session, tf.data.make_one_shot_iterator(to_dataset(shuffled)).get_next())

    assert order() == order()


def test_nothing_is_left_in_the_callers_graph():
    with tf.Graph().as_default() as graph:
        to_dataset(shuffled)
        assert not any("Queue" in op.type for op in graph.get_operations())
        assert not (tf.local_variables() or tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS))
        assert tf.summary.merge_all() is None


def test_planning_leaves_the_graph_as_it_is():
    with tf.Graph().as_default() as graph:
        size = tf.constant(2)
        batch = tf.FIFOQueue.dequeue_many(tf.train.range_input_producer(5, 3, shuffle=False), size)
        before = graph.as_graph_def()
        plan = plan_of([batch])
        assert graph.as_graph_def() == before
    (take,) = plan.takes
    assert (take.ops, take.batch.size, take.queue.producer.epochs) == ((batch.op.name,), 2, 3)
    assert is_ordered(plan)


@eager
def test_eager_passes():
    def build():
        number = numbers(5)
        return [work(number) for work in WORK.values()], None

    dataset = to_dataset(build)
    assert tf.executing_eagerly()
    expected = same_batches(lambda: build()[0])
    for _ in range(2):
        assert [plain(values) for values, _ in dataset] == expected


def drawn():
    number = tf.train.range_input_producer(20, 1, seed=1).dequeue()
    in_order = tf.train.batch([number, tf.random_uniform([], seed=2), tf.random_uniform([], seed=2)], 20, num_threads=3)
    return [*in_order, tf.train.shuffle_batch([numbers(20)], 20, 40, 5, seed=3), tf.random_uniform([20], seed=4)]


def two_passes(build):
    if tf.executing_eagerly():
        dataset = to_dataset(build)
        return [plain(list(dataset)) for _ in range(2)]
    with new_session(tf) as session:
        iterator = tf.data.make_initializable_iterator(to_dataset(build))
        return [session.run(iterator.initializer) or drain(session, iterator.get_next()) for _ in range(2)]


@pytest.mark.parametrize("is_eager", [False, pytest.param(True, marks=eager)])
def test_each_pass_draws_anew_and_a_seed_repeats_them_all(is_eager):
    with contextlib.nullcontext() if is_eager else tf.Graph().as_default():
        (first,), (second,) = found = two_passes(drawn)
        assert found == two_passes(drawn)
    assert all(one != other for one, other in zip(first, second))
    assert sorted(second[0]) == sorted(second[3]) == list(range(20))
    assert second[1] == second[2]


def test_keras_fits_it():
    import tensorflow

    def build():
        x = np.linspace(-1, 1, 32, dtype="float32").reshape(-1, 1)
        return tf.train.shuffle_batch(tf.train.slice_input_producer([x, 3 * x]), 8, 32, 8)

    keras = tensorflow.keras
    with contextlib.nullcontext() if tf.executing_eagerly() else tf.Graph().as_default():
        model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
        model.compile(keras.optimizers.SGD(0.3), "mse")
        model.fit(to_dataset(build), steps_per_epoch=30, epochs=2, verbose=0)
        assert model.get_weights()[0].item() == pytest.approx(3, abs=0.01)


def test_a_division_is_rounded_as_a_session_rounds_it(monkeypatch):
    def build():
        value = tf.cast(numbers(256), tf.float32)
        in_cond = tf.cond(value > 9, lambda: value / 7, lambda: value)
        return tf.train.batch([value / 255, value / [3.0, 127.5], 255 / (value + 1), in_cond], 64)

    monkeypatch.setattr("tests.graph.lifting.twins.new_session", lambda tf: tf.Session())  # with its optimiser on
    same_batches(build)
