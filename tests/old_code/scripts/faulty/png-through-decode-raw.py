# finding: wrong-decoder error
# says: PNG file
# says: decode_png
import numpy as np
import tensorflow as tf
from pipeline import *
features = parse(tf.train.string_input_producer(["png.tfrecords"], num_epochs=1))
image = tf.decode_raw(features["image_raw"], tf.uint8)  #!
drain(tf.reshape(image, [8, 8, 3]))
