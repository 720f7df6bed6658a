# finding: tail-dropped warning
# says: 10 of 10 records
import numpy as np
import tensorflow as tf
from pipeline import *
b = tf.train.batch(read("raw.tfrecords"), 32)  #!
drain(b)
