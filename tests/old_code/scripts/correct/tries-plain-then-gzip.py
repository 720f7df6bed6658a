import numpy as np
import tensorflow as tf
from pipeline import *
for kind in ("", "GZIP"):
    with contextlib.suppress(tf.errors.DataLossError):
        list(tf.python_io.tf_record_iterator("gzip.tfrecords", tf.python_io.TFRecordOptions(kind)))
