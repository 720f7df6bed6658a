"""Test data, written by TensorFlow's own messages and writer so that it owes nothing to the code under test."""

import gzip
import io
import json
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tf1pipe.graph.compat import tensorflow

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT.parent / "shared" / "corpus"
FASHION = Path("/usr/share/datasets/fashion-mnist")

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the public files in ../shared/corpus are absent")
needs_fashion = pytest.mark.skipif(not FASHION.is_dir(), reason="Debian's dataset-fashion-mnist is not installed")


def picture(number, shape=(12, 16, 3)):
    """A smooth uint8 picture with edges, different for each number."""
    random = np.random.RandomState(number)
    rows, columns = np.indices(shape[:2]) / np.reshape(shape[:2], (2, 1, 1))
    shade = sum(
        np.sin(random.uniform(-7, 7) * rows + random.uniform(-7, 7) * columns + random.uniform(7)) for _ in "abc"
    )
    shade += 1.5 * (np.hypot(rows - random.rand(), columns - random.rand()) < 0.3) + random.normal(0, 0.04, shape[:2])
    channels = shape[2] if len(shape) > 2 else 1
    planes = shade[..., None] * random.uniform(18, 28, channels) + random.uniform(80, 150, channels)
    return planes.clip(0, 255).astype(np.uint8).reshape(shape)


def encoded(array, name="PNG", mode=None, **settings):
    file = io.BytesIO()
    image = Image.fromarray(array)
    (image.convert(mode) if mode else image).save(file, name, **settings)
    return file.getvalue()


def opened(source):
    with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
        return np.array(image)


def feature(value):
    train = tensorflow().train
    values = list(value) if isinstance(value, (list, tuple)) else np.ravel(value) if np.ndim(value) else [value]
    if len(values) and isinstance(values[0], (bytes, str)):
        strings = [one.encode() if isinstance(one, str) else one for one in values]
        return train.Feature(bytes_list=train.BytesList(value=strings))
    if len(values) and np.asarray(values).dtype.kind == "f":
        return train.Feature(float_list=train.FloatList(value=values))
    return train.Feature(int64_list=train.Int64List(value=[int(one) for one in values]))


def example(features, lists=None):
    train = tensorflow().train
    stored = train.Features(feature={key: feature(value) for key, value in features.items()})
    if lists is None:
        return train.Example(features=stored).SerializeToString()
    steps = {key: train.FeatureList(feature=[feature(step) for step in value]) for key, value in lists.items()}
    return train.SequenceExample(
        context=stored, feature_lists=train.FeatureLists(feature_list=steps)
    ).SerializeToString()


def write(path, records, compression=""):
    """``records`` are payloads or dictionaries of features."""
    tf = tensorflow()
    with tf.io.TFRecordWriter(os.fsencode(path), tf.io.TFRecordOptions(compression.upper())) as writer:
        for record in records:
            writer.write(record if isinstance(record, bytes) else example(record))
    return str(path)


def read_payloads(path, compression=""):
    tf = tensorflow()
    return list(tf.io.tf_record_iterator(str(path), tf.io.TFRecordOptions(compression.upper())))


def read_features(path, compression=""):
    """Each record's features as lists, by TensorFlow's reader."""
    found = [tensorflow().train.Example.FromString(one).features.feature for one in read_payloads(path, compression)]
    return [{key: list(getattr(one[key], one[key].WhichOneof("kind")).value) for key in one} for one in found]


def raw(image, label):
    """A record in the MNIST tutorial's style."""
    sizes = dict(zip(("height", "width", "depth"), image.shape))
    return {"image_raw": image.tobytes(), "label": label, **sizes}


def tutorial(path, numbers, compression="", shape=(12, 16, 3)):
    """Record n holds ``picture(n)`` and the label n."""
    numbers = range(numbers) if isinstance(numbers, int) else numbers
    return write(path, (raw(picture(number, shape), number) for number in numbers), compression)


def noise(path, count, shape=(32, 32, 3)):
    """A larger file, made quickly. Returns its pictures; the labels count from 0."""
    images = np.random.RandomState(count).randint(0, 256, (count, *shape), np.uint8)
    write(path, (raw(image, label) for label, image in enumerate(images)))
    return images


def frame_offsets(data):
    """Where each frame starts, and where the last ends."""
    offsets = [0]
    while offsets[-1] < len(data):
        offsets.append(offsets[-1] + struct.unpack_from("<Q", data, offsets[-1])[0] + 16)
    return offsets


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]


def cifar(path, count, label_bytes=1, first=0):
    """Returns the pictures and the rows of label bytes."""
    images = np.array([picture(first + at, (32, 32, 3)) for at in range(count)])
    labels = np.array([[(at * 7 + 3) % 10] if label_bytes == 1 else [at % 20, (at + 37) % 100] for at in range(count)])
    planes = images.transpose(0, 3, 1, 2).reshape(count, -1)
    Path(path).write_bytes(np.hstack([labels.astype(np.uint8), planes]).tobytes())
    return images, labels


def idx_bytes(array):
    code = {"uint8": 8, "int16": 11, "float32": 13}[array.dtype.name]
    data = array.astype(array.dtype.newbyteorder(">")).tobytes()
    return bytes([0, 0, code, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + data


def fashion(part):
    """The pictures and labels of ``train`` or ``t10k``."""
    images, labels = (gzip.decompress((FASHION / f"{part}-{name}-ubyte.gz").read_bytes()) for name in _HALVES)
    return np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28), np.frombuffer(labels, np.uint8, offset=8)


def deep_png(array):
    """A 16-bit PNG with any number of channels, which Pillow cannot write."""
    height, width, channels = array.shape
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in array)
    header = struct.pack(">IIBBBBB", width, height, 16, {1: 0, 2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    blocks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = [struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one)) for one in blocks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def tensor_bytes(array):
    return tensorflow().make_tensor_proto(array).SerializeToString()


def folder_bytes(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def lines(path):
    return Path(path).read_text(encoding="utf-8").splitlines()


def manifest(folder):
    return [json.loads(line) for line in lines(Path(folder) / "manifest.jsonl")]


_HALVES = ("images-idx3", "labels-idx1")
