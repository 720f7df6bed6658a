# finding: wrong-decoder error
# says: PNG file
import numpy as np
import tensorflow as tf
from pipeline import *
for r in tf.python_io.tf_record_iterator("png.tfrecords"):
    e = tf.train.Example(); e.ParseFromString(r)
    np.fromstring(e.features.feature["image_raw"].bytes_list.value[0], np.uint8).reshape(8, 8, 3)  #!
