import numpy as np
import tensorflow as tf
from pipeline import *
tf.Variable(0)
with tf.Session() as sess, contextlib.suppress(ValueError, tf.errors.NotFoundError):
    tf.train.Saver().restore(sess, "./absent")
