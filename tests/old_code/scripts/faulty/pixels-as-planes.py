# finding: planar-reshape warning
# says: [8, 8, 3]
import numpy as np
import tensorflow as tf
from pipeline import *
px = tf.decode_raw(parse(names("raw.tfrecords"))["image_raw"], tf.uint8)
drain(tf.transpose(tf.reshape(px, [3, 8, 8]), [1, 2, 0]))  #!
