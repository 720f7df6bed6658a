# finding: spec-mismatch error
import numpy as np
import tensorflow as tf
from pipeline import *
_, s = tf.TFRecordReader().read(names("raw.tfrecords"))
c, q = tf.parse_single_sequence_example(s, {"length": tf.FixedLenFeature([], tf.int64)}, {})  #!
drain(tf.train.batch([c["length"]], 2))
