# finding: missing-file error
# says: matches no file
import numpy as np
import tensorflow as tf
from pipeline import *
files = tf.train.match_filenames_once("nothing-*")  #!
drain(parse(tf.train.string_input_producer(files)))
