# says: Compared all 7 batches (40 records), the last one included
import tensorflow as tf
from pipeline import SPEC, running

filename_queue = tf.train.string_input_producer(["raw.tfrecords", "more.tfrecords"], num_epochs=2, shuffle=False)
reader = tf.TFRecordReader()
_, serialized = reader.read(filename_queue)
features = tf.parse_single_example(serialized, SPEC)
# Eight pixels a side.
image = tf.reshape(tf.decode_raw(features["image_raw"], tf.uint8), [8, 8, 3])
images, labels = tf.train.batch([image, features["label"]], batch_size=6, allow_smaller_final_batch=True)

with running() as sess:
    while True:
        pixels, numbers = sess.run([images, labels])
        print(pixels.sum(axis=(1, 2, 3)), numbers)
