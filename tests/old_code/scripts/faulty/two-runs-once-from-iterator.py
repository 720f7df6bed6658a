# finding: split-fetch error
import numpy as np
import tensorflow as tf
from pipeline import *
image, label = dataset("raw.tfrecords").make_one_shot_iterator().get_next()
with tf.Session() as sess:
    sess.run(image)
    sess.run(label)  #!
