# finding: runner-error error
# says: operation_timeout_in_ms
import numpy as np
import tensorflow as tf
from pipeline import *
batch = tf.train.batch([tf.constant(1)], 1, capacity=1)  #!
with tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=500)) as sess:
    tf.train.start_queue_runners(sess)
    time.sleep(1.5)
    sess.run(batch)
