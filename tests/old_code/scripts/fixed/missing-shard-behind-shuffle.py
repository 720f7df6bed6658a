import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.shuffle_batch(read("more.tfrecords", "raw.tfrecords"), 2, 20, 4))
