# finding: runners-not-started error
# says: no registered runner
import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.FIFOQueue(4, tf.int32, [[]])
runner = tf.train.QueueRunner(queue, [queue.enqueue(1)])
with running() as sess:
    sess.run(queue.dequeue())  #!
