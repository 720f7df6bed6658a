"""Writes the benchmark's inputs with the running TensorFlow's own writer: ``python -m benchmarks.inputs DIR SHARE``."""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from tf1pipe.graph.compat import tensorflow

COUNTS = {"small": 60_000, "photos": 2_000}


def texture(random, height, width, grain):
    """Colour fields with grain, which JPEG compresses about as well as a photograph."""
    coarse = Image.fromarray(random.randint(0, 256, (height // 16, width // 16, 3), np.uint8))
    smooth = np.array(coarse.resize((width, height), Image.BICUBIC))
    return (smooth + random.normal(0, grain, (height, width, 1))).clip(0, 255).astype(np.uint8)


def crops(count, height, width, grain):
    """Each a different part of one large picture, with a label."""
    random = np.random.RandomState(0)
    sheet = texture(random, 1600, 1600, grain)
    for _ in range(count):
        top, left = random.randint(1000, size=2)
        yield sheet[top : top + height, left : left + width], random.randint(1000)


def small(count):
    for image, label in crops(count, 32, 32, 6):
        yield {"image_raw": image.tobytes(), "label": label, "height": 32, "width": 32, "depth": 3}


def photos(count):
    for image, label in crops(count, 375, 500, 5):
        file = io.BytesIO()
        Image.fromarray(image).save(file, "JPEG", quality=88)
        sizes = {"image/height": 375, "image/width": 500}
        yield {"image/encoded": file.getvalue(), "image/format": b"jpeg", "image/class/label": label, **sizes}


def write(path, records):
    tf = tensorflow()

    def feature(value):
        if isinstance(value, bytes):
            return tf.train.Feature(bytes_list=tf.train.BytesList(value=[value]))
        return tf.train.Feature(int64_list=tf.train.Int64List(value=[value]))

    with tf.io.TFRecordWriter(str(path)) as writer:
        for record in records:
            features = tf.train.Features(feature={key: feature(value) for key, value in record.items()})
            writer.write(tf.train.Example(features=features).SerializeToString())


if __name__ == "__main__":
    for name, make in (("small", small), ("photos", photos)):
        write(Path(sys.argv[1], name), make(int(COUNTS[name] * float(sys.argv[2]))))
        write(Path(sys.argv[1], f"{name}-few"), make(100))
