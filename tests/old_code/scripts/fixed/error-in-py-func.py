import numpy as np
import tensorflow as tf
from pipeline import *
def check(label):
    if label == 50:
        raise ValueError("label 5 is unknown")
    return label
label = tf.py_func(check, [read("raw.tfrecords")[1]], tf.int64)
drain(tf.train.batch([label], 2, shapes=[[]]))
