import numpy as np
import tensorflow as tf
from pipeline import *
a, b = tf.decode_csv(tf.TextLineReader().read(names("rows.csv", epochs=2))[1], [[0], [0]])
with running() as sess:
    first = [a.eval() for _ in range(10)]
    second = [b.eval() for _ in range(10)]
