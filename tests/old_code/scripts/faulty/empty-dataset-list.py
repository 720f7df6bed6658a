# finding: empty-input error
# says: list of file names is empty
import numpy as np
import tensorflow as tf
from pipeline import *
data = tf.data.TFRecordDataset(tf.constant([], tf.string))  #!
drain(data.make_one_shot_iterator().get_next())
