"""Reading and batching, in another module than the script's."""
import tensorflow as tf


class Record(object):
    pass


def read_cifar(filename_queue):
    """Takes one record from filename_queue."""
    result = Record()
    result.side = 32
    reader = tf.FixedLengthRecordReader(record_bytes=1 + 3 * result.side * result.side)
    result.key, value = reader.read(filename_queue)
    values = tf.decode_raw(value, tf.uint8)
    # The label comes first.
    result.label = tf.cast(values[0], tf.int32)
    result.image = tf.transpose(tf.reshape(values[1:], [3, result.side, result.side]), [1, 2, 0])
    return result


def in_batches(image, label, size, shuffle):
    if shuffle:
        images, labels = tf.train.shuffle_batch([image, label], size, capacity=30, min_after_dequeue=8, num_threads=2)
    else:
        images, labels = tf.train.batch([image, label], size, num_threads=2)
    return images, labels
