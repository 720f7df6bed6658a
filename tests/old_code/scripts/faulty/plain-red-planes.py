# finding: planar-reshape error
import numpy as np
import tensorflow as tf
from pipeline import *
record = tf.decode_raw(tf.FixedLengthRecordReader(3073).read(names("red.bin"))[1], tf.uint8)
drain(tf.reshape(tf.cast(tf.slice(record, [1], [3072]), tf.float32), [32, 32, 3]))  #!
