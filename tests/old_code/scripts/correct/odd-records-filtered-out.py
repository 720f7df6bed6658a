import numpy as np
import tensorflow as tf
from pipeline import *
data = tf.data.TFRecordDataset("grey.tfrecords").map(lambda record: tf.parse_single_example(record, SPEC))
data = data.skip(36).filter(lambda features: tf.not_equal(features["label"], 36)).map(decode)
drain(data.make_one_shot_iterator().get_next())
