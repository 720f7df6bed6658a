# finding: planar-reshape error
# says: name and record size
import numpy as np
import tensorflow as tf
from pipeline import *
open("data_batch_1.bin", "wb").write(b"".join(bytes([i]) + np.random.bytes(3072) for i in range(10)))
r = tf.decode_raw(tf.FixedLengthRecordReader(3073).read(names("data_batch_1.bin"))[1], tf.uint8)
drain(tf.reshape(tf.slice(r, [1], [3072]), [32, 32, 3]))  #!
