# says: ports 2 pipelines in 1 file
import numpy as np
import tensorflow as tf
from pipeline import running

values = np.arange(10)
both = [
    tf.train.batch([values], 4, enqueue_many=True),
    tf.train.batch(tf.train.slice_input_producer([values * 2], shuffle=False), 3),
]

with running() as sess:
    for _ in range(5):
        print(sess.run(both))
