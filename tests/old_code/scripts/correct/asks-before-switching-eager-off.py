import tensorflow.compat.v1 as tf
if tf.executing_eagerly():
    tf.disable_eager_execution()
number = tf.placeholder(tf.int32)
tf.Session().run(number + 1, {number: 1})
