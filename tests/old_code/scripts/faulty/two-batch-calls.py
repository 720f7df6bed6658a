# finding: split-queues error
# says: one call
import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords", epochs=None)
images = tf.train.batch([image], 2)
labels = tf.train.batch([label], 2)  #!
with running() as sess:
    sess.run([images, labels])
