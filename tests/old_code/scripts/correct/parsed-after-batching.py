import numpy as np
import tensorflow as tf
from pipeline import *
_, serialized = tf.TFRecordReader().read_up_to(names("raw.tfrecords"), 4)
features = tf.parse_example(tf.train.batch([serialized], 5, enqueue_many=True), SPEC)
drain([tf.reshape(tf.decode_raw(features["image_raw"], tf.uint8), [5, 8, 8, 3]), features["label"]])
