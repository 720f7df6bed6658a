import numpy as np
import tensorflow as tf
from pipeline import *
it = tf.data.Iterator.from_structure((tf.uint8, tf.int64))
x, y = it.get_next()
inits = [it.make_initializer(dataset("raw.tfrecords").batch(3)), it.make_initializer(tf.data.TFRecordDataset("png.tfrecords").map(lambda r: (tf.image.decode_png(tf.parse_single_example(r, SPEC)["image_raw"]), tf.constant(1, tf.int64))).batch(3))]
with tf.Session() as sess:
    for epoch in range(3):
        for init in inits:
            sess.run(init)
            while True:
                try: sess.run([x, y])
                except tf.errors.OutOfRangeError: break
