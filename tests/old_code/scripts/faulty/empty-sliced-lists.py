# finding: empty-input error
import numpy as np
import tensorflow as tf
from pipeline import *
import glob
p = tf.train.slice_input_producer([tf.constant(glob.glob("*.jpg"), tf.string), tf.constant([], tf.int32)])  #!
drain(tf.train.batch(p, 2))
