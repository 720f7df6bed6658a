# finding: records-repeated note
import numpy as np
import tensorflow as tf
from pipeline import *
images, labels = tf.train.batch(read("raw.tfrecords", epochs=None), 10)
with running() as sess:
    sess.run(labels)
    sess.run(images)
