import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords", epochs=None)
batch = tf.train.batch([image, label], 2)
with running() as sess:
    sess.run(batch)
