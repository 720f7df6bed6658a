# finding: size-mismatch error
# says: 384 bytes
# says: tf.int16
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.batch(decode(parse(names("int16.tfrecords"))), 2))
