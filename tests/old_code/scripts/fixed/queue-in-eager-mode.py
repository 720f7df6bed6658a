import tensorflow.compat.v1 as tf
tf.disable_eager_execution()
queue = tf.train.string_input_producer(["raw.tfrecords"])
record = tf.TFRecordReader().read(queue)
with tf.train.MonitoredSession() as sess:
    sess.run(record)
