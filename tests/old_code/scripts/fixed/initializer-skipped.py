import numpy as np
import tensorflow as tf
from pipeline import *
data = dataset("raw.tfrecords")
iterator = tf.data.Iterator.from_structure(data.output_types, data.output_shapes)
element, start = iterator.get_next(), iterator.make_initializer(data)
with tf.Session() as sess:
    sess.run(start)
    sess.run(element)
