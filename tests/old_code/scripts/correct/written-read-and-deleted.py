import numpy as np
import tensorflow as tf
from pipeline import *
import tempfile
with tempfile.TemporaryDirectory() as folder:
    with tf.python_io.TFRecordWriter(folder + "/copy") as writer:
        for record in tf.python_io.tf_record_iterator("raw.tfrecords"):
            writer.write(record)
    drain(read(folder + "/copy"))
