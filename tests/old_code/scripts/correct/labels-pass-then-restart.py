import numpy as np
import tensorflow as tf
from pipeline import *
iterator = dataset("raw.tfrecords").batch(4).make_initializable_iterator()
with tf.Session() as sess:
    for tensor in iterator.get_next():
        sess.run(iterator.initializer)
        sess.run(tensor)
