# finding: runner-error error
# says: too large
import numpy as np
import tensorflow as tf
from pipeline import *
label = read("raw.tfrecords", epochs=None)[1]
with tf.control_dependencies([tf.Assert(label < 3, ["too large"])]):  #!
    label = tf.identity(label)
batch = tf.train.batch([label], 2)
sess = tf.Session()
tf.train.start_queue_runners(sess)
while True:
    sess.run(batch)
