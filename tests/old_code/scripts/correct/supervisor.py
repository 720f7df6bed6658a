import numpy as np
import tensorflow as tf
from pipeline import *
tf.train.get_or_create_global_step()
batch = tf.train.batch(read("raw.tfrecords"), 5)
supervisor = tf.train.Supervisor(logdir="log", summary_op=None, summary_writer=None)
with supervisor.managed_session() as sess:
    while not supervisor.should_stop():
        sess.run(batch)
