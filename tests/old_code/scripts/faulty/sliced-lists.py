# finding: split-fetch error
import numpy as np
import tensorflow as tf
from pipeline import *
path, label = tf.train.slice_input_producer([["photo0.png", "photo1.png"], [0, 1]])
image = tf.image.decode_png(tf.read_file(path))
with running() as sess:
    image.eval()
    label.eval()  #!
