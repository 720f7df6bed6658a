import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.FIFOQueue(4, tf.int32, [[]])
runner = tf.train.QueueRunner(queue, [queue.enqueue(1)])
tf.train.add_queue_runner(runner)
with running() as sess:
    sess.run(queue.dequeue())
