# finding: tail-dropped warning
# says: 1 of 10 records
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.shuffle_batch([tf.TextLineReader().read(names("rows.csv"))[1]], 3, 20, 2))  #!
