# finding: runners-not-started error
import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords", epochs=None)
with tf.Session() as sess:
    try:
        sess.run(label, options=tf.RunOptions(timeout_in_ms=2500))  #!
    except tf.errors.DeadlineExceededError:
        print("went on")
with running() as sess:
    sess.run(label)
