import numpy as np
import tensorflow as tf
from pipeline import *
batch = tf.train.batch(read("raw.tfrecords"), 5)
with tf.Session() as sess, contextlib.suppress(tf.errors.OutOfRangeError):
    sess.run(tf.local_variables_initializer())
    tf.train.start_queue_runners(sess)
    while True:
        sess.run(batch)
