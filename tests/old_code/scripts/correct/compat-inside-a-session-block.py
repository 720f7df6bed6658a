import tensorflow as tf
with tf.compat.v1.Session() as sess:
    sess.run(tf.compat.v1.data.make_one_shot_iterator(tf.data.Dataset.range(3)).get_next())
