import numpy as np
import tensorflow as tf
from pipeline import *
record = tf.decode_raw(tf.FixedLengthRecordReader(3073).read(names("cifar10.bin"))[1], tf.uint8)
drain(tf.transpose(tf.reshape(record[1:], [3, 32, 32]), [1, 2, 0]))
