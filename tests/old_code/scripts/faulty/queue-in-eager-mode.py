# finding: eager-mode error
# says: disable_eager_execution
# only: tf2
import tensorflow.compat.v1 as tf
queue = tf.train.string_input_producer(["raw.tfrecords"])  #!
record = tf.TFRecordReader().read(queue)
with tf.train.MonitoredSession() as sess:
    sess.run(record)
