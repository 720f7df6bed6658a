# finding: records-repeated note
# says: 10 records
# says: took 25
import numpy as np
import tensorflow as tf
from pipeline import *
q = tf.train.string_input_producer(["rows.csv"])  #!
v = tf.TextLineReader().read(q)[1]
with running() as sess:
    for _ in range(25): v.eval()
