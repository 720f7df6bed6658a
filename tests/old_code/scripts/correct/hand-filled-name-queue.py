import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.FIFOQueue(2, tf.string, [[]])
image, label = decode(parse(queue))
with tf.Session() as sess:
    sess.run(queue.enqueue("raw.tfrecords"))
    sess.run(queue.close())
    assert [sess.run([image, label])[1] for _ in range(10)] == list(range(10))
