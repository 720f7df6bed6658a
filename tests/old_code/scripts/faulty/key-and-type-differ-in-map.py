# finding: spec-mismatch error
# says: it has 'image_raw'
# says: stored as int64
import numpy as np
import tensorflow as tf
from pipeline import *
spec = {"image": tf.FixedLenFeature([], tf.string), "label": tf.VarLenFeature(tf.float32)}
def parse_batch(records):
    return tf.parse_example(records, spec)["image"]  #!
drain(tf.data.TFRecordDataset("raw.tfrecords").batch(2).map(parse_batch).make_one_shot_iterator().get_next())
