import numpy as np
import tensorflow as tf
from pipeline import *
writer = tf.python_io.TFRecordWriter("new.tfrecords")
for index in range(200):
    writer.write(b"record number %d" % index)
writer.close()
drain(tf.TFRecordReader().read(names("new.tfrecords")))
