# finding: size-mismatch error
# says: record_bytes=3074
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.FixedLengthRecordReader(3073).read(names("cifar100.bin")))  #!
