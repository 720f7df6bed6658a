# finding: locals-not-initialized error
# says: match_filenames_once
import numpy as np
import tensorflow as tf
from pipeline import *
files = tf.train.match_filenames_once("raw.*")  #!
image, label = decode(parse(tf.train.string_input_producer(files)))
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    try:
        sess.run(label)
    finally:
        coord.request_stop()
        coord.join(threads)
