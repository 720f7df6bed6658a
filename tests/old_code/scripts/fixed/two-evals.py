import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords")
with running() as sess:
    for _ in range(5):
        pixels, number = sess.run([image, label])
