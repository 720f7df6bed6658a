# finding: size-mismatch error
# says: parse_tensor
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.decode_raw(parse(names("tensor.tfrecords"))["image_raw"], tf.int32))  #!
