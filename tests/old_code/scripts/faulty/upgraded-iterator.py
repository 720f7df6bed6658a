# finding: eager-mode error
# only: tf2
import tensorflow as tf
data = tf.data.TFRecordDataset("raw.tfrecords")
iterator = tf.compat.v1.data.Iterator.from_structure(tf.string, [])  #!
element, start = iterator.get_next(), iterator.make_initializer(data)
with tf.compat.v1.Session() as sess:
    sess.run(start)
    sess.run(element)
