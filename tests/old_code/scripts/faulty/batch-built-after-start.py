# finding: runners-not-started error
# says: not among those started
import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords", epochs=None)
with running() as sess:
    batch = tf.train.batch([image, label], 2)
    sess.run(batch)  #!
