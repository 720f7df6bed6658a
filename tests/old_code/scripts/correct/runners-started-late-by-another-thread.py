import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords", epochs=None)
sess, coord = tf.Session(), tf.train.Coordinator()
threading.Timer(3, tf.train.start_queue_runners, [sess, coord]).start()
sess.run([image, label])
coord.request_stop()
coord.join()
