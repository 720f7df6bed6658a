# finding: wrong-compression error
# says: TFRecordOptions('GZIP')
import numpy as np
import tensorflow as tf
from pipeline import *
reader = tf.TFRecordReader()  #!
drain(tf.train.batch([reader.read(names("gzip.tfrecords"))[1]], 2))
