import numpy as np
import tensorflow as tf
from pipeline import *
data = tf.data.TFRecordDataset("zlib.tfrecords", compression_type='ZLIB')
drain(data.make_one_shot_iterator().get_next())
