# finding: tail-dropped warning
# says: 2 of 10 records
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.batch(read("raw.tfrecords"), 4))  #!
