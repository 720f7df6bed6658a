"""What people would write by hand. Each job takes an input file and a folder that it may create."""

import os

import google_crc32c
import numpy as np
from PIL import Image

from tf1pipe.formats.pictures.encoding import JPEG_SETTINGS
from tf1pipe.graph.compat import tensorflow

AUTOTUNE = -1


def consume(pairs):
    """Checksums of the pictures and of the labels, as one number. A loop does not keep its records."""
    images = labels = 0
    for image, label in pairs:
        images, labels = google_crc32c.extend(images, image), google_crc32c.extend(labels, label.tobytes())
    return images << 32 | labels


def _parse_small(tf, parse, serialized, shape):
    spec = {"image_raw": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)}
    features = parse(serialized, spec)
    return tf.reshape(tf.decode_raw(features["image_raw"], tf.uint8), shape), features["label"]


def small_record(tf, serialized):
    return _parse_small(tf, tf.parse_single_example, serialized, [32, 32, 3])


def _parse_encoded(tf, parse, serialized):
    spec = {"image/encoded": tf.FixedLenFeature([], tf.string), "image/class/label": tf.FixedLenFeature([], tf.int64)}
    features = parse(serialized, spec)
    return features["image/encoded"], features["image/class/label"]


def photo_record(tf, serialized):
    encoded, label = _parse_encoded(tf, tf.parse_single_example, serialized)
    return tf.image.decode_jpeg(encoded, 3), label


def _batches(build):
    """Eagerly where that is the default, and else through a session."""
    tf = tensorflow()
    if tf.executing_eagerly():
        yield from ((images.numpy(), labels.numpy()) for images, labels in build(tf))
        return
    with tf.Graph().as_default(), tf.Session() as session:
        batch = tf.data.make_one_shot_iterator(build(tf)).get_next()
        try:
            while True:
                yield session.run(batch)
        except tf.errors.OutOfRangeError:
            return


def _small_batches(path):
    def build(tf):
        batches = tf.data.TFRecordDataset(path, buffer_size=8 << 20).batch(512)
        parsed = batches.map(lambda batch: _parse_small(tf, tf.parse_example, batch, [-1, 32, 32, 3]), AUTOTUNE)
        return parsed.prefetch(AUTOTUNE)

    return _batches(build)


def _queue_records(path, parse):
    tf = tensorflow()
    with tf.Graph().as_default(), tf.Session() as session:
        record = parse(tf, tf.TFRecordReader().read(tf.train.string_input_producer([path], 1, shuffle=False))[1])
        session.run(tf.local_variables_initializer())
        coordinator = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(session, coordinator)
        try:
            while True:
                yield session.run(record)
        except tf.errors.OutOfRangeError:
            coordinator.request_stop()
            coordinator.join(threads)


def _save(records, folder):
    os.mkdir(folder)
    with open(f"{folder}/labels.txt", "w") as labels:
        for number, (image, label) in enumerate(records, 1):
            Image.fromarray(image).save(f"{folder}/{number}.jpg", **JPEG_SETTINGS)
            labels.write(f"{number}.jpg {label}\n")
    return folder


def data_load(path, folder):
    return [tuple(map(np.concatenate, zip(*_small_batches(path))))]


def data_discard(path, folder):
    return sum(len(labels) for _, labels in _small_batches(path))


def data_decode(path, folder):
    def build(tf):
        def decoded(serialized):
            encoded, label = _parse_encoded(tf, tf.parse_single_example, serialized)
            return tf.image.decode_png(encoded, 3), label

        records = tf.data.TFRecordDataset(path, buffer_size=8 << 20)
        return records.map(decoded, AUTOTUNE).batch(512).prefetch(AUTOTUNE)

    return [tuple(map(np.concatenate, zip(*_batches(build))))]


def data_resize(path, folder):
    def build(tf):
        def resized(serialized):
            image, label = photo_record(tf, serialized)
            return tf.cast(
                tf.round(tf.image.resize_bilinear(image[None], [224, 224], half_pixel_centers=True)[0]), tf.uint8
            ), label

        return tf.data.TFRecordDataset(path).map(resized, AUTOTUNE).batch(64).prefetch(AUTOTUNE)

    return [tuple(map(np.concatenate, zip(*_batches(build))))]


def queue_loop(path, folder):
    return consume(_queue_records(path, small_record))


def queue_save(path, folder):
    return _save(_queue_records(path, small_record), folder)


def queue_save_photos(path, folder):
    return _save(_queue_records(path, photo_record), folder)


def peer_load(path, folder):
    from tfrecord.reader import tfrecord_loader

    records = list(tfrecord_loader(path, None, {"image_raw": "byte", "label": "int"}))
    images = np.frombuffer(b"".join(record["image_raw"] for record in records), np.uint8).reshape(-1, 32, 32, 3)
    return [(images, np.concatenate([record["label"] for record in records]))]


def plain_read(path, folder):
    buffer = bytearray(1 << 20)
    with open(path, "rb", buffering=0) as file:
        while file.readinto(buffer):
            pass
