import numpy as np
import tensorflow as tf
from pipeline import *
y, x = np.mgrid[:8, :8]
makers = [lambda i: (np.arange(192) + i) % 256, lambda i: (np.arange(192) * 37 + i) % 256, lambda i: np.stack([y * 30 + i] * 3, -1), lambda i: np.stack([x * 30, y * 30, x * 0 + i], -1),
  lambda i: np.stack([(y > 3) * 200 + i] * 3, -1), lambda i: np.stack([(x + y) % 2 * 200 + i] * 3, -1), lambda i: np.stack([x * 0 + i, x * 0 + 100, x * 0 + 200], -1), lambda i: np.stack([(y == i) * 255] * 3, -1), lambda i: np.eye(192)[i] * 255]
for n, make in enumerate(makers):
    with tf.python_io.TFRecordWriter("p%d" % n) as w:
        for i in range(6):
            a = make(i).astype(np.uint8)
            w.write(tf.train.Example(features=tf.train.Features(feature={"image_raw": tf.train.Feature(bytes_list=tf.train.BytesList(value=[a.tostring()])), "label": tf.train.Feature(int64_list=tf.train.Int64List(value=[i]))})).SerializeToString())
    with tf.Graph().as_default(): drain(read("p%d" % n))
