# finding: split-queues warning
import numpy as np
import tensorflow as tf
from pipeline import *
def domain(kind):
    q = tf.train.string_input_producer(["%s%d.png" % (kind, i) for i in range(4)])
    im = tf.image.decode_png(tf.WholeFileReader().read(q)[1], channels=3); im.set_shape([8, 8, 3])
    return tf.train.shuffle_batch([im], 1, 20, 2)  #!
import shutil
for i in range(4): shutil.copy("photo%d.png" % i, "horse%d.png" % i); shutil.copy("mask%d.png" % i, "zebra%d.png" % i)
a, b = domain("horse"), domain("zebra")
with running() as sess: sess.run([a, b])
