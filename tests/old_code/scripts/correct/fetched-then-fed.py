import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords")
brightest = tf.reduce_max(image)
with running() as sess:
    while True:
        pixels, number = sess.run([image, label])
        sess.run(brightest, {image: pixels})
