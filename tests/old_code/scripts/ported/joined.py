# says: the same records in each epoch
import tensorflow as tf
from pipeline import SPEC, running


def read_label(filename_queue):
    _, serialized = tf.TFRecordReader().read(filename_queue)
    label = tf.parse_single_example(serialized, SPEC)["label"]
    return label, label * 2


filename_queue = tf.train.string_input_producer(["raw.tfrecords", "more.tfrecords"], num_epochs=2)
examples = [read_label(filename_queue) for _ in range(2)]
labels, doubles = tf.train.shuffle_batch_join(examples, 4, capacity=20, min_after_dequeue=5)

seen = []
with running() as sess:
    while True:
        seen += zip(*(part.tolist() for part in sess.run([labels, doubles])))
print(sorted(seen))
