# finding: wrong-compression error
# says: compression_type='ZLIB'
import numpy as np
import tensorflow as tf
from pipeline import *
data = tf.data.TFRecordDataset("zlib.tfrecords", "GZIP")  #!
drain(data.make_one_shot_iterator().get_next())
