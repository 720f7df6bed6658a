import numpy as np
import tensorflow as tf
from pipeline import *
queue, item = tf.RandomShuffleQueue(8, 2, tf.int32, [[]]), tf.placeholder(tf.int32, [])
put, take, close, coord = queue.enqueue(item), queue.dequeue_many(2), queue.close(True), tf.train.Coordinator()
other = tf.data.Dataset.from_generator(lambda: range(9), tf.int32).make_one_shot_iterator().get_next()
def feed():
    with coord.stop_on_exception(), contextlib.suppress(tf.errors.CancelledError):
        while not coord.should_stop():
            sess.run(put, {item: 1})
with tf.Session() as sess:
    threads = [threading.Thread(target=feed) for _ in range(2)]
    [thread.start() for thread in threads]
    for _ in range(5):
        sess.run([take, other])
    coord.request_stop()
    sess.run(close)
    coord.join(threads)
