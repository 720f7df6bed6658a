# finding: size-mismatch error
# says: np.float32
import numpy as np
import tensorflow as tf
from pipeline import *
for r in tf.python_io.tf_record_iterator("float32.tfrecords"):
    e = tf.train.Example.FromString(r)
    np.fromstring(e.features.feature["image_raw"].bytes_list.value[0], dtype=np.uint8).reshape((8, 8, 3))  #!
