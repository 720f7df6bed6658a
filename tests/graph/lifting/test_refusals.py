"""What has no equivalent is refused by its line, and what would hang is an error."""

import contextlib
import inspect

import pytest

from tests.graph.lifting.twins import files, from_dataset, hand_made, numbers, same_batches, tf
from tf1pipe.errors import UsageError
from tf1pipe.graph import to_dataset
from tf1pipe.graph.lifting import progress


def fed_by_python():
    queue = tf.FIFOQueue(4, tf.int32, [[]])
    queue.enqueue(tf.placeholder(tf.int32, []))  # from_generator
    return tf.train.batch([queue.dequeue()], 2)


def filled_once():
    queue = tf.FIFOQueue(4, tf.int32, [[]])
    queue.enqueue_many([[1, 2]])  # add_queue_runner
    return queue.dequeue()


def never_filled():
    queue = tf.FIFOQueue(4, tf.int32, [[]])  # nothing in the graph fills
    return queue.dequeue()


def placeholder():
    scale = tf.placeholder(tf.int32, [])  # cannot be fed
    return numbers(3) * scale


def trained():
    weight = tf.get_variable("weight", [])  # training changes
    return tf.cast(numbers(3), tf.float32) * weight


def stepped():
    step = tf.train.get_or_create_global_step()  # training changes
    return tf.cast(numbers(3), tf.int64) + step


def counted():
    count = tf.Variable(0, trainable=False)
    count = tf.assign_add(count, 1)  # changes the variable
    return numbers(3), count


def preloaded():
    values = tf.Variable(tf.placeholder(tf.float32, [3]), trainable=False, collections=[])  # the array itself
    return tf.train.slice_input_producer([values])


def batched_apart():
    _, line = tf.TextLineReader().read(files(["a"]))  # do not belong together
    return tf.train.batch([line], 2), tf.train.batch([tf.strings.length(line)], 2)


def read_apart():
    queue = files(["a", "b"])
    first = tf.TextLineReader().read(queue).value
    second = tf.TextLineReader().read(queue).value  # do not belong together
    return first, second


def one_reader_two_queues():
    reader = tf.TextLineReader()
    first = reader.read(files(["a"])).value
    second = reader.read(files(["b"])).value  # Make one for each
    return first, second


def chosen_by_cond():
    one, other = files(["a"]), files(["b"])
    return tf.cond(numbers(3) > 1, one.dequeue, other.dequeue)  # inside a cond


def queue_size():
    queue = files(["a"])
    size = queue.size()  # QueueSize
    return queue.dequeue(), size


def twice_in_a_run():
    queue, number = tf.FIFOQueue(4, tf.int32, [[]]), numbers(3)
    both = tf.group(queue.enqueue(number), queue.enqueue(-number))  # enqueues twice
    return hand_made(queue, both).dequeue()


def from_itself():
    queue = tf.FIFOQueue(4, tf.int32, [[]])  # from itself
    return hand_made(queue, queue.enqueue(queue.dequeue())).dequeue()


def from_an_iterator():
    number = tf.data.make_one_shot_iterator(tf.data.Dataset.range(3)).get_next()  # a dataset already
    return tf.train.batch([number], 2)


def no_queue():
    return tf.zeros([3])  # no queue


def no_match():
    queue = tf.train.string_input_producer(tf.train.match_filenames_once("*.absent"))  # no file names
    return tf.WholeFileReader().read(queue)


REFUSED = [
    *(fed_by_python, filled_once, never_filled, placeholder, trained, stepped, counted, preloaded, batched_apart),
    *(read_apart, one_reader_two_queues, chosen_by_cond, queue_size, twice_in_a_run, from_itself, from_an_iterator),
    *(no_queue, no_match),
]


@pytest.mark.parametrize("build", REFUSED)
def test_the_error_names_the_line_with_the_comment_and_says_it(here, build):
    lines, start = inspect.getsourcelines(build)
    ((at, words),) = [(at, line.partition("# ")[2].strip()) for at, line in enumerate(lines, start) if "# " in line]
    with pytest.raises(UsageError, match=rf"^\S+test_refusals.py, line {at}: .*{words}"):
        to_dataset(build)


@pytest.mark.parametrize(
    "build, words",
    [
        ((1, 2), "takes the function"),
        (lambda: None, "None|no tensor"),
        (lambda: {"names": files(["a"])}, r"\['names'\] is a queue"),
        (lambda: [numbers(2), object()], r"\[1\] is .*object"),
    ],
)
def test_wrong_arguments(build, words):
    with pytest.raises(UsageError, match=words):
        to_dataset(build)


@pytest.mark.parametrize("use", [lambda outer: outer, lambda outer: numbers(3) + outer, lambda outer: numbers(outer)])
def test_a_tensor_from_outside(use):
    with contextlib.nullcontext() if tf.executing_eagerly() else tf.Graph().as_default():
        outer = tf.constant(3)
        with pytest.raises(UsageError, match="made outside it"):
            to_dataset(lambda: use(outer))


def never(number):
    return tf.train.maybe_batch([number], number < 0, 2)


BARREN = {
    "an empty file": lambda: tf.train.batch([tf.TFRecordReader().read(files(["empty"], None)).value], 2),
    "only a header": lambda: tf.TextLineReader(1).read(tf.train.string_input_producer(["empty", "header"])),
    "no rows": lambda: numbers(0, None),
    "nothing kept": lambda: never(numbers(3, None)),
    "nothing kept at random": lambda: never(tf.cast(numbers(3, None), tf.float32) + tf.random_uniform([])),
}


@pytest.mark.timeout(60, method="thread")
@pytest.mark.parametrize("name", BARREN)
def test_an_endless_input_with_no_record_is_an_error(here, monkeypatch, name):
    monkeypatch.setattr(progress, "PATIENCE", 50)
    (here / "empty").write_bytes(b"")
    (here / "header").write_bytes(b"a,b\n")
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"line \d+: .* no record here"):
        from_dataset(BARREN[name])


def test_a_rare_record_is_waited_for(here, monkeypatch):
    def build():
        line = tf.TextLineReader().read(files(["empty", "lines"], None)).value
        return tf.train.maybe_batch([line], tf.equal(line, "rare"), 2)

    monkeypatch.setattr(progress, "PATIENCE", 50)
    (here / "empty").write_bytes(b"")
    (here / "lines").write_bytes(b"common\n" * 60 + b"rare\n")
    assert same_batches(build, most=2) == [[b"rare"] * 2] * 2
