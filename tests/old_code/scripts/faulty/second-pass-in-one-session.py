# finding: runner-error error
# says: second time
import numpy as np
import tensorflow as tf
from pipeline import *
b = tf.train.batch(read("raw.tfrecords"), 5)
with tf.Session() as sess:
    for epoch in range(2):
        sess.run(tf.local_variables_initializer())
        coord = tf.train.Coordinator(); threads = tf.train.start_queue_runners(sess, coord)  #!
        try:
            while True: sess.run(b)
        except tf.errors.OutOfRangeError: pass
        coord.request_stop(); coord.join(threads)
