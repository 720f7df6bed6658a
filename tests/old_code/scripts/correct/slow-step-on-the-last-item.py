import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.FIFOQueue(2, tf.int32)
slow = tf.py_func(lambda item: time.sleep(3) or item, [queue.dequeue()], tf.int32)
with tf.Session() as sess:
    sess.run(queue.enqueue(1))
    sess.run(slow)
