# finding: threads-not-joined error
# says: nothing has asked
import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords", epochs=None)
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    sess.run([image, label])
    coord.join(threads)  #!
