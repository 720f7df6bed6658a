import numpy as np
import tensorflow as tf
from pipeline import *
images = dataset("raw.tfrecords").map(lambda image, label: image)
labels = tf.data.Dataset.from_tensor_slices(np.arange(10))
pairs = tf.data.Dataset.zip((images, labels)).shuffle(10)
drain(pairs.make_one_shot_iterator().get_next())
