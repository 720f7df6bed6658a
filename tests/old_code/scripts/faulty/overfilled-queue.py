# finding: stalled error
# says: which is full
# says: 2 of 2
import numpy as np
import tensorflow as tf
from pipeline import *
tf.Session().run(tf.FIFOQueue(2, tf.int32, [[]]).enqueue_many([[1, 2, 3]]))  #!
