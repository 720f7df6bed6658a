import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.batch(decode(parse(names("int16.tfrecords")), tf.int16), 2))
