import numpy as np
import tensorflow as tf
from pipeline import *
from concurrent.futures import ThreadPoolExecutor
image, label = read("raw.tfrecords", epochs=None); sess = tf.Session(); coord = tf.train.Coordinator()
with ThreadPoolExecutor(1) as pool:
    pool.submit(time.sleep, 3); f = pool.submit(tf.train.start_queue_runners, sess, coord)
    sess.run([image, label])
coord.request_stop(); coord.join(f.result())
