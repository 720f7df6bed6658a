import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.train.string_input_producer(["raw.tfrecords"])
image, label = decode(parse(queue))
with tf.Session() as sess:
    sess.run(queue.enqueue("raw.tfrecords"))
    sess.run([image, label])
