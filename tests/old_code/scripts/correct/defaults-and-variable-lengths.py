import numpy as np
import tensorflow as tf
from pipeline import *
spec = {"absent": tf.FixedLenFeature([], tf.int64, -1), "five": tf.VarLenFeature(tf.int64),
        "gone": tf.VarLenFeature(tf.string), "label": tf.FixedLenSequenceFeature([], tf.int64, allow_missing=True)}
features = parse(names("raw.tfrecords"), spec)
drain([features, tf.reshape(tf.sparse_tensor_to_dense(features["five"]), [5, 1])])
