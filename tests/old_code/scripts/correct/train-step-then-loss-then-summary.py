import numpy as np
import tensorflow as tf
from pipeline import *
images, labels = tf.train.shuffle_batch(read("raw.tfrecords", epochs=4), 2, 20, 4, num_threads=2)
logits = tf.matmul(tf.reshape(tf.cast(images, tf.float32), [2, -1]), tf.Variable(tf.zeros([192, 10])))
loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(logits=logits, labels=labels))
train = tf.train.GradientDescentOptimizer(1e-6).minimize(loss)
tf.image_summary("input", images)
summaries = tf.merge_all_summaries()
with running() as sess:
    while True:
        sess.run(train)
        sess.run(loss)
        sess.run(summaries)
        sess.run(labels)
