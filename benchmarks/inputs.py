"""Writes inputs with the running TensorFlow's own writer: ``python -m benchmarks.inputs DIR SHARE NAME...``."""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from tf1pipe.formats.tfrecord.checksums import OVERHEAD
from tf1pipe.graph.compat import tensorflow

COUNTS = {"small": 60_000, "pngs": 20_000, "photos": 2_000, "mixed": 2_000}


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


def encoded(image, label, name, **settings):
    file = io.BytesIO()
    Image.fromarray(image).save(file, name, **settings)
    sizes = {"image/height": image.shape[0], "image/width": image.shape[1]}
    return {"image/encoded": file.getvalue(), "image/format": name.encode(), "image/class/label": label, **sizes}


def pngs(count):
    for image, label in crops(count, 32, 32, 6):
        yield encoded(image, label, "png")


def photos(count):
    for image, label in crops(count, 375, 500, 5):
        yield encoded(image, label, "jpeg", quality=88)


def mixed(count):
    """Photos of many sizes, upright or not, with full or halved chroma."""
    random = np.random.RandomState(1)
    for image, label in crops(count, 600, 600, 5):
        height, width = random.randint(240, 601, 2)
        settings = {"quality": random.randint(75, 96), "subsampling": int(random.choice([0, 2]))}
        yield encoded(image[:height, :width], label, "jpeg", **settings)


def write(path, records):
    tf = tensorflow()

    def feature(value):
        if isinstance(value, bytes):
            return tf.train.Feature(bytes_list=tf.train.BytesList(value=[value]))
        return tf.train.Feature(int64_list=tf.train.Int64List(value=[value]))

    with tf.io.TFRecordWriter(str(path)) as writer, open(f"{path}.index", "w") as index:  # which DALI needs
        offset = 0
        for record in records:
            features = tf.train.Features(feature={key: feature(value) for key, value in record.items()})
            payload = tf.train.Example(features=features).SerializeToString()
            writer.write(payload)
            print(offset, len(payload) + OVERHEAD, file=index)
            offset += len(payload) + OVERHEAD


if __name__ == "__main__":
    folder, share, *names = sys.argv[1:]
    for make in (small, pngs, photos, mixed):
        name = make.__name__
        if name in names:
            write(Path(folder, name), make(int(COUNTS[name] * float(share))))
            write(Path(folder, f"{name}-few"), make(100))
