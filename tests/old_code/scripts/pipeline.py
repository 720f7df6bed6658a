"""Pipeline pieces that the test scripts share. A comment names the finding that belongs to its line."""
import contextlib
import threading
import time

import tensorflow as tf

SPEC = {"image_raw": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)}


def names(*files, epochs=1):
    return tf.train.string_input_producer(list(files), num_epochs=epochs, shuffle=False)  #missing-file #corrupt-file #empty-input


def parse(queue, spec=SPEC):
    _, serialized = tf.TFRecordReader().read(queue)  #wrong-compression
    return tf.parse_single_example(serialized, spec)  #spec-mismatch


def decode(features, dtype=tf.uint8):
    pixels = tf.decode_raw(features["image_raw"], dtype)  #wrong-decoder
    return tf.reshape(pixels, [8, 8, 3]), features["label"]  #size-mismatch #planar-reshape


def read(*files, epochs=1):
    return decode(parse(names(*files, epochs=epochs)))


def dataset(*files):
    return tf.data.TFRecordDataset(list(files)).map(lambda record: decode(tf.parse_single_example(record, SPEC)))


@contextlib.contextmanager
def running():
    with tf.Session() as sess:
        sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coord)
        try:
            yield sess
        except tf.errors.OutOfRangeError:
            pass
        finally:
            coord.request_stop()
            coord.join(threads)


def drain(fetches):
    with running() as sess:
        while True:
            sess.run(fetches)
