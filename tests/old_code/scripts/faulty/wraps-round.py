# finding: records-repeated note
# says: 10 records
# says: took 25
import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.train.string_input_producer(["raw.tfrecords"])  #!
features = parse(queue)
with running() as sess:
    for _ in range(25):
        sess.run(features)
