import numpy as np
import tensorflow as tf
from pipeline import *
image, _ = read("raw.tfrecords")
_, label = read("more.tfrecords")
drain(tf.train.shuffle_batch([image, label], 2, 20, 4))
