import numpy as np
import tensorflow as tf
from pipeline import *
images, labels = tf.train.batch(read("raw.tfrecords"), 5)
pred = tf.argmax(tf.reshape(tf.to_float(images), [5, -1]), 1)
acc, update = tf.metrics.accuracy(labels, pred)
with running() as sess:
    for _ in range(2):
        sess.run(update); print(sess.run(acc))
