# finding: runners-not-started error
import numpy as np
import tensorflow as tf
from pipeline import *
a, b = tf.train.input_producer([1, 2]), tf.train.input_producer([3, 4])
x = tf.QueueBase.from_list(tf.constant(0), [a, b]).dequeue()
tf.Session().run(x)  #!
