# finding: runners-not-started error
# says: has not been called
import numpy as np
import tensorflow as tf
from pipeline import *
tf.add_to_collection("label", read("raw.tfrecords", epochs=None)[1])
saved = tf.train.export_meta_graph()
with tf.Graph().as_default(), tf.Session() as sess:
    tf.train.import_meta_graph(saved)
    sess.run(tf.get_collection("label"))  #!
