# finding: split-fetch error
# says: column 2
import numpy as np
import tensorflow as tf
from pipeline import *
number, square = tf.decode_csv(tf.TextLineReader().read(names("rows.csv"))[1], [[0], [0]])
with running() as sess:
    first, second = sess.make_callable(number), sess.make_callable(square)
    while True:
        first()
        second()  #!
