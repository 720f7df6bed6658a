import numpy as np
import tensorflow as tf
from pipeline import *
handle = tf.placeholder(tf.string, [])
sets = [dataset(name).batch(5) for name in ("raw.tfrecords", "more.tfrecords")]
element = tf.data.Iterator.from_string_handle(handle, sets[0].output_types).get_next()
with tf.Session() as sess:
    for data in sets:
        sess.run(element, {handle: sess.run(data.make_one_shot_iterator().string_handle())})
