import numpy as np
import tensorflow as tf
from pipeline import *
path, label = tf.train.slice_input_producer([[f"photo{i}.png" for i in range(4)], list(range(4))], num_epochs=1)
image = tf.reshape(tf.image.decode_png(tf.read_file(path), channels=1), [8, 8, 1])
drain(tf.train.batch([image, label], 2, num_threads=2))
