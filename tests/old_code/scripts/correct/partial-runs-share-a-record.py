import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords")
with running() as sess:
    for _ in range(3):
        h = sess.partial_run_setup([image, label], [])
        sess.partial_run(h, image); sess.partial_run(h, label)
