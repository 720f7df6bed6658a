# finding: locals-not-initialized error
import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.train.string_input_producer(["raw.tfrecords"], num_epochs=1)  #!
image, label = decode(parse(queue))
sess = tf.Session()
tf.train.start_queue_runners(sess)
sess.run(label)
