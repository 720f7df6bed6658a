# finding: runner-error error
# says: label 5 is unknown
import numpy as np
import tensorflow as tf
from pipeline import *
def check(label):
    if label == 5:
        raise ValueError("label 5 is unknown")
    return label
label = tf.py_func(check, [read("raw.tfrecords")[1]], tf.int64)  #!
drain(tf.train.batch([label], 2, shapes=[[]]))
