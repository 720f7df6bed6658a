# finding: spec-mismatch error
# says: record 1
# says: This spec fits
import numpy as np
import tensorflow as tf
from pipeline import *
serialized = tf.placeholder(tf.string, [])
features = tf.parse_single_example(serialized, {"class": tf.FixedLenFeature([], tf.int64)})  #!
for record in tf.python_io.tf_record_iterator("raw.tfrecords"):
    tf.Session().run(features, {serialized: record})
