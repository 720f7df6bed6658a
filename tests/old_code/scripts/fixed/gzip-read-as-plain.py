import numpy as np
import tensorflow as tf
from pipeline import *
reader = tf.TFRecordReader(options=tf.python_io.TFRecordOptions('GZIP'))
drain(tf.train.batch([reader.read(names("gzip.tfrecords"))[1]], 2))
