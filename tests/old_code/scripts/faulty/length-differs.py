# finding: spec-mismatch error
# says: 'five' holds 5 values, but the spec asks for 4
# says: 'five': tf.FixedLenFeature([5], tf.int64)
import numpy as np
import tensorflow as tf
from pipeline import *
spec = {"five": tf.FixedLenFeature([4], tf.int64)}
drain(tf.train.batch([parse(names("raw.tfrecords"), spec)["five"]], 2))
