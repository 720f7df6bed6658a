# finding: split-fetch error
import numpy as np
import tensorflow as tf
from pipeline import *
images, labels = tf.train.batch(read("raw.tfrecords"), 2)
with running() as sess:
    x, _ = sess.run([images, labels])
    _, y = sess.run([images, labels])  #!
