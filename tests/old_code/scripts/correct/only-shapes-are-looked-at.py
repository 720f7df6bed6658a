import numpy as np
import tensorflow as tf
from pipeline import *
images, labels = tf.train.batch(read("raw.tfrecords"), 2)
with running() as sess:
    print(sess.run(images).shape)
    print(labels.eval().shape)
