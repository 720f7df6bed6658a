# finding: runners-not-started error
# says: start_queue_runners has not been called
import tensorflow as tf
queue = tf.train.string_input_producer(["raw.tfrecords"])
_, serialized = tf.TFRecordReader().read(queue)
spec = {key: tf.FixedLenFeature([], tf.int64) for key in ("height", "width", "depth", "label")}
features = tf.parse_single_example(serialized, dict(spec, image_raw=tf.FixedLenFeature([], tf.string)))
shape = tf.pack([tf.cast(features[key], tf.int32) for key in ("height", "width", "depth")])
image = tf.reshape(tf.decode_raw(features["image_raw"], tf.uint8), shape)
with tf.Session() as sess:
    sess.run(tf.initialize_all_variables())
    assert image.eval().shape == (8, 8, 3)  #!
