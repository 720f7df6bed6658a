# finding: writer-not-closed error
# says: holds 0
import numpy as np
import tensorflow as tf
from pipeline import *
w = tf.python_io.TFRecordWriter("new.tfrecords")  #!
for r in tf.python_io.tf_record_iterator("raw.tfrecords"): w.write(r)
w.close
b = tf.train.shuffle_batch(read("new.tfrecords", epochs=None), 2, 20, 4)
with running() as sess: sess.run(b)
