"""NVIDIA DALI's CPU pipeline. It verifies no checksum, and is given an index that was written beforehand."""

import numpy as np

from tf1pipe.parallel.workers import usable_cores


def _load(path, batch_size, finish):
    from nvidia.dali import Pipeline, fn, tfrecord

    features = {
        "image/encoded": tfrecord.FixedLenFeature((), tfrecord.string, ""),
        "image/class/label": tfrecord.FixedLenFeature((), tfrecord.int64, -1),
    }
    with Pipeline(batch_size, usable_cores(), device_id=None) as pipeline:
        record = fn.readers.tfrecord(path=path, index_path=f"{path}.index", features=features, name="reader")
        image = fn.decoders.image(record["image/encoded"], device="cpu")
        pipeline.set_outputs(finish(fn, image), record["image/class/label"])
    pipeline.build()
    count = pipeline.epoch_size("reader")
    batches = [[np.array(part.as_array()) for part in pipeline.run()] for _ in range(0, count, batch_size)]
    return [tuple(np.concatenate(parts)[:count] for parts in zip(*batches))]


def dali_decode(path, folder):
    return _load(path, 500, lambda fn, image: image)


def dali_resize(path, folder):
    return _load(path, 50, lambda fn, image: fn.resize(image, size=(224, 224)))
