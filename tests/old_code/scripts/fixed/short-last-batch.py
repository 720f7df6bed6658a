import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.batch(read("raw.tfrecords"), 4, allow_smaller_final_batch=True))
