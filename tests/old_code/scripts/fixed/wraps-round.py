import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.train.string_input_producer(["raw.tfrecords"], num_epochs=1)
features = parse(queue)
with running() as sess:
    for _ in range(25):
        sess.run(features)
