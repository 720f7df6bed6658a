# finding: eager-mode error
# only: tf2
import tensorflow.compat.v1 as tf
with tf.Graph().as_default() as graph:
    name = tf.train.string_input_producer(["a", "b"]).dequeue()
sess, coord = tf.Session(graph=graph), tf.train.Coordinator()
threads = tf.train.start_queue_runners(sess, coord)  #!
sess.run(name)
coord.request_stop()
coord.join(threads)
