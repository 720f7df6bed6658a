# finding: stalled error
# says: queue 'input_producer'
# says: runner of 'batch/fifo_queue'
# options: --timeout 2
import numpy as np
import tensorflow as tf
from pipeline import *
def slow(label):
    time.sleep(1000)
batch = tf.train.batch([tf.py_func(slow, [read("raw.tfrecords")[1]], tf.int64)], 2, shapes=[[]])
with running() as sess:
    sess.run(batch)  #!
