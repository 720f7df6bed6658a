import numpy as np
import tensorflow as tf
from pipeline import *
spec = {'five': tf.FixedLenFeature([5], tf.int64)}
drain(tf.train.batch([parse(names("raw.tfrecords"), spec)["five"]], 2))
