import numpy as np
import tensorflow as tf
from pipeline import *
ex = tf.train.SequenceExample()
ex.context.feature["length"].int64_list.value.append(3)
for t in (1, 2, 3): ex.feature_lists.feature_list["tokens"].feature.add().int64_list.value.append(t)
w = tf.python_io.TFRecordWriter("seq.tfrecords")
for _ in range(4): w.write(ex.SerializeToString())
w.close()
_, s = tf.TFRecordReader().read(names("seq.tfrecords"))
c, q = tf.parse_single_sequence_example(s, {"length": tf.FixedLenFeature([], tf.int64)}, {"tokens": tf.FixedLenSequenceFeature([], tf.int64)})
drain(tf.train.batch([c["length"], q["tokens"]], 2, dynamic_pad=True))
