import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.FIFOQueue(4, tf.int32, [[]])
batch = tf.train.batch([queue.dequeue()], 1)
with tf.Session() as sess:
    sess.run(queue.enqueue(1))
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    sess.run(queue.close())
    sess.run(batch)
    time.sleep(0.2)
    coord.request_stop()
    coord.join(threads)
