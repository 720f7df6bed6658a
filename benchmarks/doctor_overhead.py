"""How much the doctor slows a loop that fetches one small record a run, which is the worst case for it.

    python benchmarks/doctor_overhead.py [--records 30000] [--repeats 5]

The same script runs under plain Python and under the doctor, turn and turn about. Exits 1 above the promised ratio.
"""

from __future__ import annotations

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tf1pipe.formats.example.features import serialize_example
from tf1pipe.formats.tfrecord.checksums import frame

PROMISED_RATIO = 1.5
SCRIPT = """
import sys, time
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
_, record = tf.TFRecordReader().read(tf.train.string_input_producer(["data.tfrecords"], num_epochs=1))
spec = {"image_raw": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)}
features = tf.parse_single_example(record, spec)
image = tf.reshape(tf.decode_raw(features["image_raw"], tf.uint8), [28, 28, 1])
with tf.Session() as sess:
    sess.run(tf.local_variables_initializer())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    start = time.perf_counter()
    for expected in range(int(sys.argv[1])):
        assert sess.run([image, features["label"]])[1] == expected
    print("loop seconds", time.perf_counter() - start)
    coord.request_stop()
    coord.join(threads)
"""
COMMANDS = {
    "python": [],
    "doctor": ["-m", "tf1pipe", "doctor"],
    "doctor --trace": ["-m", "tf1pipe", "doctor", "--trace", "trace.html"],
}


def measure(prefix: list[str], folder: Path, records: int) -> tuple[float, float]:
    """The seconds of the loop, and of the whole command."""
    start = time.perf_counter()
    command = [sys.executable, *prefix, "loop.py", str(records)]
    output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return float(re.findall(r"loop seconds (\S+)", output)[0]), time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=30_000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in COMMANDS}
    with tempfile.TemporaryDirectory() as name:
        folder, random = Path(name), np.random.RandomState(0)
        (folder / "loop.py").write_text(SCRIPT)
        examples = ({"image_raw": [random.bytes(784)], "label": np.array([i])} for i in range(args.records))
        (folder / "data.tfrecords").write_bytes(b"".join(frame(serialize_example(one)) for one in examples))
        for _ in range(args.repeats):
            for label, prefix in COMMANDS.items():
                times[label].append(measure(prefix, folder, args.records))
    medians = {label: [statistics.median(column) for column in zip(*rows)] for label, rows in times.items()}
    bare_loop, bare_whole = medians["python"]
    print(f"{args.records:,} records, median of {args.repeats}")
    for label, (loop, whole) in medians.items():
        loops = [row[0] for row in times[label]]
        print(
            f"{label:15} loop {loop:5.2f} s ({min(loops):.2f} to {max(loops):.2f})  {loop / bare_loop:.2f}x"
            f"   whole command {whole:5.2f} s  {whole / bare_whole:.2f}x"
        )
    return int(max(loop for loop, _ in medians.values()) > PROMISED_RATIO * bare_loop)


if __name__ == "__main__":
    sys.exit(main())
