"""The classic CIFAR-10 queue input, which ``benchmarks.migration`` ports: ``python cifar_queue.py FILE...``."""

import sys

import tensorflow.compat.v1 as tf

BATCH = 128
THREADS = 2
SHUFFLED = 1000


def read_record(names):
    _, record = tf.FixedLengthRecordReader(1 + 3 * 32 * 32).read(names)
    values = tf.decode_raw(record, tf.uint8)
    # A byte for the label, and then the red, green and blue planes.
    label = tf.cast(values[0], tf.int32)
    image = tf.transpose(tf.reshape(values[1:], [3, 32, 32]), [1, 2, 0])
    return tf.cast(image, tf.float32), label


def training_input(files):
    image, label = read_record(tf.train.string_input_producer(files, num_epochs=1))
    image = tf.random_crop(image, [24, 24, 3])
    image = tf.image.random_flip_left_right(image)
    image = tf.image.random_brightness(image, 63)
    image = tf.image.random_contrast(image, 0.2, 1.8)
    image = tf.image.per_image_standardization(image)
    return tf.train.shuffle_batch([image, label], BATCH, SHUFFLED + 3 * BATCH, SHUFFLED, num_threads=THREADS)


def evaluation_input(files):
    image, label = read_record(tf.train.string_input_producer(files, num_epochs=1, shuffle=False))
    image = tf.image.resize_image_with_crop_or_pad(image, 24, 24)
    image = tf.image.per_image_standardization(image)
    return tf.train.batch([image, label], BATCH, num_threads=THREADS, capacity=3 * BATCH)


if __name__ == "__main__":
    tf.disable_eager_execution()
    training, evaluation = training_input(sys.argv[1:]), evaluation_input(sys.argv[1:])
    with tf.train.MonitoredSession() as session:
        session.run([training, evaluation])
