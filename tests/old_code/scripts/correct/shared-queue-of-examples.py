import numpy as np
import tensorflow as tf
from pipeline import *
q = names("jpeg.tfrecords", epochs=None)
examples = tf.RandomShuffleQueue(20, 4, [tf.string])
tf.train.queue_runner.add_queue_runner(tf.train.queue_runner.QueueRunner(examples, [examples.enqueue([tf.TFRecordReader().read(q)[1]]) for _ in range(2)]))
s = examples.dequeue()
pairs = []
for t in range(4):
    f = tf.parse_single_example(s, {"image_raw": tf.FixedLenFeature([], tf.string, default_value=""), "label": tf.FixedLenFeature([1], tf.int64, default_value=-1), "bbox": tf.VarLenFeature(tf.float32)})
    im = tf.image.convert_image_dtype(tf.image.decode_jpeg(f["image_raw"], channels=3), tf.float32)
    im = tf.squeeze(tf.image.resize_bilinear(tf.expand_dims(im, 0), [4, 4]), [0])
    pairs.append([im, f["label"]])
images, labels = tf.train.batch_join(pairs, 2)
with running() as sess:
    for _ in range(3): sess.run([tf.reshape(images, [2, 4, 4, 3]), tf.reshape(labels, [2])])
