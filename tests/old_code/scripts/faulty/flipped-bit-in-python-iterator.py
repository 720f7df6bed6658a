# finding: corrupt-file error
# says: record 6
# says: checksum
import numpy as np
import tensorflow as tf
from pipeline import *
list(tf.python_io.tf_record_iterator("flipped.tfrecords"))  #!
