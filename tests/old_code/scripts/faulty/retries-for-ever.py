# finding: runners-not-started error
# options: --timeout 2
import numpy as np
import tensorflow as tf
from pipeline import *
label, sess = read("raw.tfrecords", epochs=None)[1], tf.Session()
while True:
    with contextlib.suppress(tf.errors.DeadlineExceededError):
        sess.run(label, options=tf.RunOptions(timeout_in_ms=200))  #!
