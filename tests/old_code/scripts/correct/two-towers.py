import numpy as np
import tensorflow as tf
from pipeline import *
images, labels = tf.train.batch(read("raw.tfrecords", epochs=None), 2)
q = tf.FIFOQueue(4, [tf.uint8, tf.int64], [[2, 8, 8, 3], [2]])
tf.train.add_queue_runner(tf.train.QueueRunner(q, [q.enqueue([images, labels])]))
losses = []
for i in range(2):
    x, y = q.dequeue()
    losses.append(tf.reduce_mean(tf.to_float(x)) + tf.to_float(tf.reduce_sum(y)))
with running() as sess:
    for _ in range(3): sess.run(tf.add_n(losses))
