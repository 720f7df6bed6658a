# finding: threads-not-joined error
# says: cannot exit
import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.FIFOQueue(2, tf.int32)
sess = tf.Session()
tf.train.QueueRunner(queue, [queue.enqueue(1)]).create_threads(sess, start=True)  #!
sess.run(queue.dequeue())
