import numpy as np
import tensorflow as tf
from pipeline import *
record = tf.decode_raw(tf.FixedLengthRecordReader(3074).read(names("cifar100.bin"))[1], tf.uint8)
drain(tf.reshape(record[2:], [3, 32, 32]))
