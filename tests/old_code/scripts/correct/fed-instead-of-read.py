import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords")
brightest = tf.reduce_max(image)
with tf.Session() as sess:
    assert sess.run(brightest, {image: np.ones([8, 8, 3])}) == 1
