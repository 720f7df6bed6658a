import numpy as np
import tensorflow as tf
from pipeline import *
data = np.random.rand(20, 3).astype('f'); y = np.arange(20)
xi, yi = tf.placeholder(tf.float32, data.shape), tf.placeholder(tf.int64, y.shape)
xv, yv = tf.Variable(xi, trainable=False, collections=[]), tf.Variable(yi, trainable=False, collections=[])
a, b = tf.train.slice_input_producer([xv, yv], num_epochs=2)
xs, ys = tf.train.batch([a, b], batch_size=5)
with tf.Session() as sess:
    sess.run(tf.local_variables_initializer())
    sess.run(xv.initializer, {xi: data}); sess.run(yv.initializer, {yi: y})
    coord = tf.train.Coordinator(); threads = tf.train.start_queue_runners(sess, coord)
    for _ in range(8): sess.run([xs, ys])
    coord.request_stop(); coord.join(threads)
