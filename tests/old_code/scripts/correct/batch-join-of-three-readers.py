import numpy as np
import tensorflow as tf
from pipeline import *
queue = names("raw.tfrecords", "more.tfrecords")
drain(tf.train.shuffle_batch_join([decode(parse(queue)) for _ in range(3)], 4, 20, 4))
