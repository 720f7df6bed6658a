# finding: missing-file error
# says: is a folder
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.train.batch(read("."), 2))
