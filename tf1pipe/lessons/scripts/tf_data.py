"""From queues to tf.data: the same records, and where the two differ"""

from __future__ import annotations

import os
from typing import Any

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")  # no start-up chatter
import tensorflow.compat.v1 as tf

tf.logging.set_verbosity(tf.logging.ERROR)
tf.disable_v2_behavior()
SAMPLE = os.path.join(os.path.dirname(__file__), "sample.tfrecords")


# %% One pipeline, written twice
# TFRecordDataset replaces the filename queue and the reader, map() does the parsing, and batch() the batching.
def parse(record: tf.Tensor) -> dict:
    spec = {"image_raw": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)}
    return tf.parse_single_example(record, spec)


def with_queues(files: list[str], **options: Any) -> dict:
    _, record = tf.TFRecordReader().read(tf.train.string_input_producer(files, num_epochs=1, shuffle=False))
    return tf.train.batch(parse(record), 8, **options)


def with_dataset(files: list[str], **options: Any) -> dict:
    dataset = tf.data.TFRecordDataset(files).map(parse).batch(8, **options)
    return tf.data.make_one_shot_iterator(dataset).get_next()


def read(build: Any, files: list[str], **options: Any) -> list[tuple]:
    records: list[tuple] = []
    with tf.Graph().as_default():
        batch = build(files, **options)
        with tf.train.MonitoredSession() as sess:  # it initialises, starts, stops and joins for us
            while True:  # until OutOfRangeError, which MonitoredSession takes as the end
                values = sess.run(batch)
                records += zip(values["image_raw"], values["label"])
    return records


# %% The mistake
# Assume that a line-for-line port reads the same data. Compare every picture and label to find out.
old, new = read(with_queues, [SAMPLE]), read(with_dataset, [SAMPLE])
print(f"wrong: queues {len(old)} records, tf.data {len(new)}; identical: {old == new}")

# %% Why, and the fix
# The defaults are opposite: tf.train.batch() drops a short last batch, and Dataset.batch() keeps it. Say which.
old, new = read(with_queues, [SAMPLE], allow_smaller_final_batch=True), read(with_dataset, [SAMPLE])
print(f"right: keep it: queues {len(old)} records, tf.data {len(new)}; identical: {old == new}")
old, new = read(with_queues, [SAMPLE]), read(with_dataset, [SAMPLE], drop_remainder=True)
print(f"right: drop it: queues {len(old)} records, tf.data {len(new)}; identical: {old == new}")

# %% Where else they differ
# We passed num_epochs=1 and shuffle=False because a filename queue repeats and shuffles by default; a dataset does
# neither without repeat() and shuffle(). A dataset raises errors in your own run, with no join() to forget. But it
# takes an empty list of files, as from a pattern that matched nothing, without a word:
for build in [with_queues, with_dataset]:
    try:
        print(f"no files, {build.__name__}:", len(read(build, [])), "records and no error")
    except ValueError as error:
        print(f"no files, {build.__name__}: ValueError - {error}")
