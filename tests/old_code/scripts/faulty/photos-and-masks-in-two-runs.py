# finding: split-queues error
import numpy as np
import tensorflow as tf
from pipeline import *
def load(kind):
    q = tf.train.string_input_producer(["%s%d.png" % (kind, i) for i in range(4)])  #!
    return tf.image.decode_png(tf.WholeFileReader().read(q)[1])
a, b = load("photo"), load("mask")
with running() as sess:
    for _ in range(4): a.eval(); b.eval()
