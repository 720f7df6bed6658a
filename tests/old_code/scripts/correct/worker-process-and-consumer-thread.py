import numpy as np
import tensorflow as tf
from pipeline import *
import multiprocessing
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(abs, [-1]) == [1]
element, sess = dataset("raw.tfrecords").make_one_shot_iterator().get_next(), tf.Session()
consumer = threading.Thread(target=lambda: [sess.run(element) for _ in range(10)])
consumer.start()
consumer.join()
