# finding: writer-not-closed warning
import numpy as np
import tensorflow as tf
from pipeline import *
writer = tf.python_io.TFRecordWriter("new.tfrecords")  #!
writer.write(b"one")
writer.flush()
