# finding: size-mismatch error
# says: tf.float64
import numpy as np
import tensorflow as tf
from pipeline import *
drain(decode(parse(names("float64.tfrecords")), tf.float32))
