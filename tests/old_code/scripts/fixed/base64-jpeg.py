import numpy as np
import tensorflow as tf
from pipeline import *
stored = parse(names("base64.tfrecords"))["image_raw"]
stored = tf.decode_base64(tf.regex_replace(tf.regex_replace(stored, r'\+', '-'), '/', '_'))
drain(tf.image.decode_image(stored))
