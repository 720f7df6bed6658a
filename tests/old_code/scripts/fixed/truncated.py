import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.batch(read("raw.tfrecords"), 2))
