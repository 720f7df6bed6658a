# finding: size-mismatch error
# says: 192 bytes
import numpy as np
import tensorflow as tf
from pipeline import *
pixels = tf.decode_raw(parse(names("raw.tfrecords"))["image_raw"], tf.uint8)
pixels.set_shape([784])
drain(tf.train.batch([pixels], 2))  #!
