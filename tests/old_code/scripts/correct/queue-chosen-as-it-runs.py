import numpy as np
import tensorflow as tf
from pipeline import *
tq = tf.FIFOQueue(10, [tf.int32], [[]]); vq = tf.FIFOQueue(10, [tf.int32], [[]])
tf.train.add_queue_runner(tf.train.QueueRunner(tq, [tq.enqueue(1)])); tf.train.add_queue_runner(tf.train.QueueRunner(vq, [vq.enqueue(2)]))
sel = tf.placeholder(tf.int32, [])
x = tf.QueueBase.from_list(sel, [tq, vq]).dequeue_many(2)
with running() as sess:
    for k in (0, 1, 0): sess.run(x, {sel: k})
