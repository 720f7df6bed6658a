import numpy as np
import tensorflow as tf
from pipeline import *
import os, shutil
name = tf.placeholder(tf.string, [])
iterator = tf.data.TFRecordDataset(name).make_initializable_iterator()
element = iterator.get_next()
with tf.Session() as sess:
    for index in range(3):
        sess.run(iterator.initializer, {name: shutil.copy("raw.tfrecords", f"round{index}")})
        sess.run(element)
        os.remove(f"round{index}")
