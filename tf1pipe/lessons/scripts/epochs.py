"""Epochs and local variables"""

from __future__ import annotations

import os
from typing import Callable

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")  # no start-up chatter
import tensorflow.compat.v1 as tf

tf.logging.set_verbosity(tf.logging.ERROR)
tf.disable_v2_behavior()
SAMPLE = os.path.join(os.path.dirname(__file__), "sample.tfrecords")


# %% Read up to 50 records
# An epoch is one pass over all the files. We vary two things: the number of epochs, and the initialiser.
def read(num_epochs: int | None, initializer: Callable) -> list[int]:
    tf.reset_default_graph()
    _, record = tf.TFRecordReader().read(tf.train.string_input_producer([SAMPLE], num_epochs=num_epochs))
    label = tf.parse_single_example(record, {"label": tf.FixedLenFeature([], tf.int64)})["label"]
    labels: list[int] = []
    with tf.Session() as sess:
        sess.run(initializer())
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coord)
        with coord.stop_on_exception():  # it takes OutOfRangeError as the normal end
            while len(labels) < 50:
                labels.append(int(sess.run(label)))
        coord.request_stop()
        try:
            coord.join(threads)
        except tf.errors.OpError as error:
            print("join() raises", type(error).__name__, "-", error.message.splitlines()[0])
    return labels


# %% The first mistake
# Leave num_epochs at its default, None. The runner then puts the file name in the queue again and again, so the
# input never ends, and an export or an evaluation counts records more than once.
labels = read(None, tf.global_variables_initializer)
print("wrong:", len(labels), "records,", len(set(labels)), "different:", "...", *labels[17:23], "...")

# %% The second mistake
# Ask for one epoch, and initialise the variables in the usual way.
labels = read(1, tf.global_variables_initializer)
print("wrong:", len(labels), "records")

# %% Why
# num_epochs counts the passes in a variable. It is a local one, which keeps it out of checkpoints, and the global
# initialiser skips it. The runner fails on its first step, and the closed queue looks like an empty file.
print("global variables:", [variable.op.name for variable in tf.global_variables()])
print("local variables:", [variable.op.name for variable in tf.local_variables()])

# %% The fix
# Run tf.local_variables_initializer() before you start the runners, as well as the global one if you have a model.
# A closed queue never reopens, so for another pass ask for more epochs or open a new session.
print("right: one epoch:", *read(1, tf.local_variables_initializer))
print("right: two epochs:", len(read(2, tf.local_variables_initializer)), "records")
