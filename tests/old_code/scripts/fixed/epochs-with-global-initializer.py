import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.train.string_input_producer(["raw.tfrecords"], num_epochs=1)
batch = tf.train.shuffle_batch(decode(parse(queue)), 2, 20, 4)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(tf.local_variables_initializer())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    sess.run(batch)
    coord.request_stop()
    coord.join(threads)
