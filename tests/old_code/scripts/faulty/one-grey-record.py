# finding: size-mismatch error
# says: record 37
# says: [8, 8, 1]
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.batch(read("grey.tfrecords"), 2))
