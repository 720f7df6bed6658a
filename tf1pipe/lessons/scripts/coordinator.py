"""Coordinator: start, stop, join, and an error that poses as end of input"""

from __future__ import annotations

import os

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")  # no start-up chatter
import tensorflow.compat.v1 as tf

tf.logging.set_verbosity(tf.logging.ERROR)
tf.disable_v2_behavior()
SAMPLE = os.path.join(os.path.dirname(__file__), "sample.tfrecords")


# %% Start, read, stop
# tf.train.batch() moves the reading to a runner thread, which fills a queue that we fetch from. A Coordinator is a
# stop flag that all the threads share. At the end of the input the queue closes, and a fetch raises OutOfRangeError.
def read(files: list[str], join: bool) -> list[int]:
    tf.reset_default_graph()
    filenames = tf.train.string_input_producer(files, num_epochs=1, shuffle=False)
    _, record = tf.TFRecordReader().read(filenames)
    label = tf.parse_single_example(record, {"label": tf.FixedLenFeature([], tf.int64)})["label"]
    batch = tf.train.batch([label], batch_size=5)
    labels = []
    with tf.Session() as sess:
        sess.run(tf.local_variables_initializer())  # for num_epochs: see the next lesson
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coord)
        try:
            while True:
                labels += sess.run(batch).tolist()
        except tf.errors.OutOfRangeError:
            print("OutOfRangeError after", len(labels), "records")
        finally:
            coord.request_stop()  # raise the flag, which also wakes threads that wait on a queue
            if join:
                coord.join(threads)  # wait for them to end, while the session is still open
    return labels


# %% The mistake
# Ask for two files of 20 records, with a typing error in the second name, and leave out join().
labels = read([SAMPLE, "smaple.tfrecords"], join=False)
print("wrong: a normal finish, with", len(labels), "records from two files")

# %% Why
# The missing file did raise an error, but in the runner's thread. That thread handed it to the coordinator, which
# closed the queues. All that our thread saw was a closed, empty queue, exactly as at the true end of the data.
# Its message, "is closed and has insufficient elements", never says why. Only the coordinator knows.

# %% The fix
# Always call request_stop() and then join(), in a finally block. join() raises the error that the runner met.
# Keep that order: on endless input, join() alone waits for ever.
try:
    read([SAMPLE, "smaple.tfrecords"], join=True)
except tf.errors.NotFoundError as error:
    print("right: join() raises", type(error).__name__, "-", error.message.splitlines()[0])
labels = read([SAMPLE, SAMPLE], join=True)
print("right: with the name corrected,", len(labels), "records")
