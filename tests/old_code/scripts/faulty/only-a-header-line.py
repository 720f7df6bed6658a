# finding: empty-input error
# says: 1 header line
import numpy as np
import tensorflow as tf
from pipeline import *
open("h.csv", "w").write("a,b\n")
q = tf.train.string_input_producer(["h.csv"])  #!
cols = tf.decode_csv(tf.TextLineReader(skip_header_lines=1).read(q)[1], [[0], [0]])
drain(tf.train.batch(cols, 1))
