# finding: split-queues error
import numpy as np
import tensorflow as tf
from pipeline import *
_, contents = tf.WholeFileReader().read(tf.train.string_input_producer([f"photo{i}.png" for i in range(4)]))
label = tf.train.input_producer([0, 1, 2, 3]).dequeue()  #!
with running() as sess:
    sess.run([tf.image.decode_png(contents), label])
