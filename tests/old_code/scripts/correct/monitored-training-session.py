import numpy as np
import tensorflow as tf
from pipeline import *
step = tf.assign_add(tf.train.get_or_create_global_step(), 1)
batch = tf.train.batch(read("raw.tfrecords"), 5)
with tf.train.MonitoredTrainingSession() as sess:
    while not sess.should_stop():
        sess.run([batch, step])
