# finding: split-fetch error
import numpy as np
import tensorflow as tf
from pipeline import *
images, labels = tf.train.batch(read("raw.tfrecords"), 2)
pred = tf.argmax(tf.matmul(tf.reshape(tf.to_float(images), [2, -1]), tf.Variable(tf.zeros([192, 10]))), 1)
with running() as sess:
    while True:
        p = sess.run(pred)
        t = sess.run(labels)  #!
