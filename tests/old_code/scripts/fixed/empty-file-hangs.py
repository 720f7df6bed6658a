import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("empty.tfrecords", "raw.tfrecords", epochs=None)
with running() as sess:
    sess.run(label)
