# finding: missing-file error
# says: 'mor.tfrecords' does not exist
# says: 'more.tfrecords'
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.shuffle_batch(read("mor.tfrecords", "raw.tfrecords"), 2, 20, 4))
