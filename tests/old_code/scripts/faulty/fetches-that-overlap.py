# finding: split-fetch error
import numpy as np
import tensorflow as tf
from pipeline import *
f = parse(names("raw.tfrecords", epochs=None), dict(SPEC, height=tf.FixedLenFeature([], tf.int64)))
with running() as sess:
    for i in range(3):
        raw, h = sess.run([f["image_raw"], f["height"]])
        l, h = sess.run([f["label"], f["height"]])  #!
