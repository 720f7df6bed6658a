# finding: missing-file error
# says: absent.png
import numpy as np
import tensorflow as tf
from pipeline import *
name = tf.string_join([tf.train.input_producer(["absent"]).dequeue(), ".png"])
contents = tf.read_file(name)  #!
drain(tf.train.batch([contents], 2))
