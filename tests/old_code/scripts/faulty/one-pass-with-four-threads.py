# finding: records-repeated note
# says: twice
import numpy as np
import tensorflow as tf
from pipeline import *
batch = tf.train.batch(decode(parse(tf.train.string_input_producer(["raw.tfrecords"]))), 5, num_threads=4)  #!
with running() as sess:
    sess.run(batch), sess.run(batch)
