# finding: missing-file warning
import numpy as np
import tensorflow as tf
from pipeline import *
for name in ("absent.tfrecords", "raw.tfrecords"):
    try:
        n = sum(1 for _ in tf.python_io.tf_record_iterator(name)); break  #!
    except tf.errors.NotFoundError: pass
