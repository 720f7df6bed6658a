# finding: missing-file error
# says: 'raw.tfrecords\n'
# says: strip
import numpy as np
import tensorflow as tf
from pipeline import *
name = tf.placeholder(tf.string, [None])
iterator = tf.data.TFRecordDataset(name).make_initializable_iterator()
with tf.Session() as sess:
    sess.run(iterator.initializer, {name: ["raw.tfrecords\n"]})  #!
    sess.run(iterator.get_next())
