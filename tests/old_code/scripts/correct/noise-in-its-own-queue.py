import numpy as np
import tensorflow as tf
from pipeline import *
z = tf.train.shuffle_batch([tf.random_normal([4])], 2, 20, 2)
images = tf.train.shuffle_batch([read("raw.tfrecords", epochs=None)[0]], 2, 20, 2)
with running() as sess: sess.run([z, images])
