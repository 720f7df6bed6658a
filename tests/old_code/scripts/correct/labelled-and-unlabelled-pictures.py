import numpy as np
import tensorflow as tf
from pipeline import *
images, labels = tf.train.shuffle_batch(read("raw.tfrecords"), 2, 20, 4)
unlabelled = tf.train.shuffle_batch([read("more.tfrecords")[0]], 2, 20, 4)
drain([images, labels, unlabelled])
