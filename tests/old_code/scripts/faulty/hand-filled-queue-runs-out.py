# finding: stalled error
# says: filled by hand
# says: 0 of 5
import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.FIFOQueue(5, tf.int32, [[]])
with running() as sess:
    sess.run(queue.enqueue_many([[1, 2, 3]]))
    for _ in range(4):
        sess.run(queue.dequeue())  #!
