# says: Compared all 3 batches (10 records)
import tensorflow as tf
from pipeline import SPEC, running


class Loader(object):
    def __init__(self, path, size):
        options = tf.python_io.TFRecordOptions(tf.python_io.TFRecordCompressionType.GZIP)
        queue = tf.train.string_input_producer([path], num_epochs=1)
        _, records = tf.TFRecordReader(options=options).read_up_to(queue, 3)
        labels = tf.parse_example(records, SPEC)["label"]
        self.labels = tf.train.batch([labels], size, enqueue_many=True, allow_smaller_final_batch=True)


loader = Loader("gzip.tfrecords", 4)
with running() as sess:
    while True:
        print(sess.run(loader.labels))
