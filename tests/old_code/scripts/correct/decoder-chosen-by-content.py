import numpy as np
import tensorflow as tf
from pipeline import *
stored = parse(names("png.tfrecords", "raw.tfrecords"))["image_raw"]
is_png = tf.equal(tf.substr(stored, 1, 3), "PNG")
drain(tf.cond(is_png, lambda: tf.image.decode_png(stored), lambda: tf.reshape(tf.decode_raw(stored, tf.uint8), [8, 8, 3])))
