# finding: split-fetch error
# says: keep only [1]
import numpy as np
import tensorflow as tf
from pipeline import *
element = dataset("raw.tfrecords").make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for _ in range(3):
        a = sess.run(element)[0]
        b = sess.run(element)[1]  #!
