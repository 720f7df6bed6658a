# finding: wrong-decoder warning
import numpy as np
import tensorflow as tf
from pipeline import *
name = tf.placeholder(tf.string); im = tf.image.decode_png(tf.read_file(name))  #!
with tf.Session() as sess:
    for f in ("photo0.png", "rows.csv", "photo1.png"):
        try: sess.run(im, {name: f})
        except tf.errors.InvalidArgumentError: print("skip", f)
