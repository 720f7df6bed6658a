import numpy as np
import tensorflow as tf
from pipeline import *
def files(kind, **options):
    queue = tf.train.string_input_producer([f"{kind}{i}.png" for i in range(4)], **options)
    return tf.image.decode_png(tf.WholeFileReader().read(queue)[1])
pair = [files("photo", seed=7), files("mask", seed=7)]
with running() as sess:
    sess.run(pair)
