# finding: split-fetch error
import numpy as np
import tensorflow as tf
from pipeline import *
images, labels = tf.train.batch(read("raw.tfrecords"), 2)
predictions = tf.argmax(tf.reshape(tf.cast(images, tf.float32), [2, -1]), 1)
with tf.train.MonitoredSession() as sess:
    while not sess.should_stop():
        sess.run(predictions)
        sess.run(labels)  #!
