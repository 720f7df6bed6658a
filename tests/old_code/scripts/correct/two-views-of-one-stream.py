import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords", epochs=None)
small, large = tf.train.batch([image, label], 2), tf.train.batch([image, label], 4)
with running() as sess:
    sess.run([small, large])
