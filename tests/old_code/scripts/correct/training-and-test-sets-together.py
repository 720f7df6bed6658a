import numpy as np
import tensorflow as tf
from pipeline import *
train = tf.train.shuffle_batch(read("raw.tfrecords"), 2, 20, 4)
test = tf.train.shuffle_batch(read("more.tfrecords"), 2, 20, 4)
with running() as sess:
    sess.run([train, test])
    sess.run(train[0])
    sess.run(test[1])
    sess.run(tf.cond(tf.placeholder_with_default(True, []), lambda: train, lambda: test))
