# options: --timeout 2
import numpy as np
import tensorflow as tf
from pipeline import *
from multiprocessing.pool import ThreadPool
b = tf.train.batch(read("raw.tfrecords", epochs=None), 2)
with running() as sess:
    sess.run(b)
    ThreadPool(1).map(time.sleep, [3])
