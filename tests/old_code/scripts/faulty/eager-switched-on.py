# finding: eager-mode error
import tensorflow.compat.v1 as tf
tf.enable_eager_execution()
tf.train.string_input_producer(["raw.tfrecords"])  #!
