"""The generated script around its ``parse`` function."""

from __future__ import annotations

import itertools
import os
import re
from typing import Sequence

from tf1pipe.files.limits import Limits
from tf1pipe.files.sources import Source
from tf1pipe.graph.compat import COMPRESSION_TYPES
from tf1pipe.graph.survey import Survey
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.infer.inference import Inference
from tf1pipe.tools.codegen.parsing import parse_function

_READERS = {
    "queue": """\
def read(filenames, compression):
    with tf.Graph().as_default():
        queue = tf.train.string_input_producer(filenames, num_epochs=1, shuffle=False)
        _, serialized = tf.TFRecordReader(options=tf.io.TFRecordOptions(compression)).read(queue)
        record = parse(serialized)
        sess = tf.Session()
        sess.run(tf.local_variables_initializer())  # num_epochs is counted in a local variable
        coordinator = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coordinator)  # without them the first run hangs
    try:
        while True:
            yield sess.run(record)  # all parts in one run: each run takes a new record
    except tf.errors.OutOfRangeError:
        pass
    finally:
        coordinator.request_stop()
        coordinator.join(threads)  # raises a runner's error, which looks like the end of input
        sess.close()""",
    "iterator": """\
def read(filenames, compression):
    with tf.Graph().as_default():
        names = tf.placeholder(tf.string, [None])
        iterator = tf.data.Iterator.from_structure(tf.string, tf.TensorShape([]))
        start = iterator.make_initializer(tf.data.TFRecordDataset(names, compression))
        record = parse(iterator.get_next())
        sess = tf.Session()
    try:
        sess.run(start, {names: filenames})
        while True:
            yield sess.run(record)  # all parts in one run: each run takes a new record
    except tf.errors.OutOfRangeError:
        pass
    finally:
        sess.close()""",
    "tf2": """\
def read(filenames, compression):
    for record in tf.data.TFRecordDataset(filenames, compression).map(parse):
        yield tf.nest.map_structure(lambda tensor: tensor.numpy(), record)""",
}
STYLES = list(_READERS)

_MAIN = """\
def read_records():
    for compression, filenames in FILES:
        for record in read(filenames, compression):
            yield record


if __name__ == '__main__':
    count = 0
    for {record} in read_records():
        count += 1  # use the NumPy values here
    print('Read %d records' % count)
    if count != EXPECTED:  # TensorFlow ends quietly on some kinds of damage
        raise SystemExit('Expected %d records: a file has changed or is cut short' % EXPECTED)
"""
_IMPORTS = [
    ("ast.", "import ast"),
    ("base64.", "import base64"),
    ("io.BytesIO", "import io"),
    ("re.findall", "import re"),
    ("np.", "import numpy as np"),
    ("Image.", "from PIL import Image"),
    ("TensorProto.", "from tensorflow.core.framework.tensor_pb2 import TensorProto"),
]


def generate(sources: Sequence[Source], inference: Inference, style: str, limits: Limits) -> str:
    """Every record is read first, since the script has to be right for all of them."""
    schema = inference.settled()
    survey = Survey(Decoder(schema, limits))
    survey.read(sources)
    parse = parse_function(survey, inference.sample)
    if style == "tf2":
        parse = parse.replace(" = tf.py_func(decode_", " = tf.numpy_function(decode_")
        tensorflow = "import tensorflow as tf\n\ntf.compat.v1.enable_eager_execution()  # TensorFlow 2 does this itself"
    else:
        tensorflow = "import tensorflow as tf\n\ntf = tf.compat.v1"
    imports = [line for use, line in _IMPORTS if re.search(rf"(?<![\w.]){re.escape(use)}", parse)]
    record = "features"
    if schema.image:
        record = "image, label" if schema.label else "image"
    head = [f'"""Reads each record once, in order, as: {record}."""', "", *imports, tensorflow, ""]
    head += [_file_list(sources), f"EXPECTED = {survey.count}"]
    return "\n\n\n".join(["\n".join(head), parse, _READERS[style], _MAIN.format(record=record)])


def _file_list(sources: Sequence[Source]) -> str:
    lines = ["FILES = [  # (compression, files)"]
    for compression, run in itertools.groupby((one for one in sources if one.size), lambda one: one.compression):
        paths = [os.path.abspath(source.location) for source in run]
        names = [f"        {path if path.isprintable() else os.fsencode(path)!a}," for path in paths]
        lines += [f"    ({COMPRESSION_TYPES[compression]!a}, [", *names, "    ]),"]
    return "\n".join([*lines, "]"])
