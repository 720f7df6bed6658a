# finding: runners-not-started error
import numpy as np
import tensorflow as tf
from pipeline import *
queue = names("raw.tfrecords", epochs=None)
label = tf.cond(tf.placeholder_with_default(True, []), lambda: parse(queue)["label"], lambda: tf.zeros([], tf.int64))
fetch = tf.InteractiveSession().make_callable(label)
fetch()  #!
