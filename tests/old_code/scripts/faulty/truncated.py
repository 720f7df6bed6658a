# finding: corrupt-file error
# says: cut.tfrecords, record 10 (byte
# says: 10 bytes short
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.batch(read("cut.tfrecords"), 2))
