import tensorflow.compat.v1 as tf
with tf.Graph().as_default():
    name = tf.train.string_input_producer(["a", "b"]).dequeue()
    with tf.train.MonitoredSession() as sess:
        sess.run(name)
