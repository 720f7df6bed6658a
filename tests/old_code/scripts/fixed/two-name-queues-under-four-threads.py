import numpy as np
import tensorflow as tf
from pipeline import *
image, _ = read("raw.tfrecords", epochs=None)
label = parse(tf.train.string_input_producer(["more.tfrecords"]))["label"]
batch = tf.train.batch([image, label], 2)
with running() as sess:
    sess.run(batch)
