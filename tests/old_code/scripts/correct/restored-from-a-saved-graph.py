import numpy as np
import tensorflow as tf
from pipeline import *
tf.add_to_collection("batch", tf.train.batch([read("raw.tfrecords")[1]], 5))
saved = tf.train.export_meta_graph()
with tf.Graph().as_default():
    tf.train.import_meta_graph(saved)
    drain(tf.get_collection("batch"))
