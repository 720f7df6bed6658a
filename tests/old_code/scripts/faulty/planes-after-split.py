# finding: planar-reshape error
import numpy as np
import tensorflow as tf
from pipeline import *
r = tf.decode_raw(tf.FixedLengthRecordReader(3073).read(names("cifar10.bin"))[1], tf.uint8)
l, px = tf.split(r, [1, 3072])
drain(tf.reshape(px, [32, 32, 3]))  #!
