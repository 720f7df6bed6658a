"""One run per record: two eval() calls give two records"""

from __future__ import annotations

import os
from typing import Callable

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")  # no start-up chatter
import tensorflow.compat.v1 as tf

tf.logging.set_verbosity(tf.logging.ERROR)
tf.disable_v2_behavior()
SAMPLE = os.path.join(os.path.dirname(__file__), "sample.tfrecords")


# %% One record, two tensors
# image and label come from one read(). A picture's first byte is its own label, so we can check each pair.
def pipeline() -> tuple[tf.Tensor, tf.Tensor]:
    tf.reset_default_graph()
    _, record = tf.TFRecordReader().read(tf.train.string_input_producer([SAMPLE]))
    spec = {"image_raw": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)}
    features = tf.parse_single_example(record, spec)
    return tf.reshape(tf.decode_raw(features["image_raw"], tf.uint8), [32, 32, 3]), features["label"]


def check(title: str, fetch: Callable) -> None:
    with tf.Session() as sess:
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coord)
        pairs = [fetch(sess) for _ in range(4)]
        coord.request_stop()
        coord.join(threads)
    print(title, "(picture, label) =", *[(picture.item(0), number.item(0)) for picture, number in pairs])


# %% The mistake
# Evaluate the image, then the label. There is no error, and every label is wrong.
image, label = pipeline()
check("wrong: two evals:", lambda sess: (image.eval(), label.eval()))

# %% Why, and the fix
# x.eval() is short for sess.run(x), and every run does the read() again. The first run takes a record and throws
# its label away; the second takes the next record and throws its picture away. An iterator's get_next() is no
# different, and even an eval() in a debugging print costs a record. Within one run each operation runs only
# once, so fetch all that belongs together in the same run.
check("right: one run:", lambda sess: sess.run([image, label]))

# %% The same mistake, hidden
# Each tf.train.batch() has a thread that makes runs of its own. Two calls take different records from the reader,
# so the pairs are broken before our single run sees them. Send both tensors through one call.
image, label = pipeline()
apart = [tf.train.batch([image], 1, capacity=2), tf.train.batch([label], 1, capacity=2)]
check("wrong: two batch calls:", lambda sess: sess.run(apart))
image, label = pipeline()
together = tf.train.batch([image, label], 1, capacity=2)
check("right: one batch call:", lambda sess: sess.run(together))
