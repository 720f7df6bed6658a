import numpy as np
import tensorflow as tf
from pipeline import *
features = parse(tf.train.string_input_producer(["png.tfrecords"], num_epochs=1))
image = tf.image.decode_png(features['image_raw'], channels=3)
drain(tf.reshape(image, [8, 8, 3]))
