"""The queue input of ``cifar_queue.py`` beside the port that ``tf1pipe migrate`` writes, and beside ``to_dataset``.

``python -m benchmarks.migration`` measures the TensorFlow of the interpreter that runs it. It needs ``patch``.
"""

import argparse
import os
import runpy
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tf1pipe
from benchmarks import inputs
from tf1pipe.cli.console import import_tensorflow_quietly
from tf1pipe.graph.compat import tensorflow

SCRIPT = Path(__file__).with_name("cifar_queue.py")
FILES = 5
RECORDS_A_FILE = 1280  # whole batches, so that every pass gives the same records


def write_files(folder):
    records = inputs.crops(FILES * RECORDS_A_FILE, 32, 32, 6)
    rows = np.array([np.append(label % 10, image.transpose(2, 0, 1)) for image, label in records], np.uint8)
    files = [os.path.join(folder, f"data_batch_{number}.bin") for number in range(FILES)]
    for file, part in zip(files, np.split(rows, FILES)):
        part.tofile(file)
    return files


def migrate(folder, files):
    """The path of a copy of the script, ported as a user would port it."""
    copy = shutil.copy(SCRIPT, folder)
    command = [sys.executable, "-m", "tf1pipe", "migrate", "--batches", "5", "--patch", "port.patch", copy, *files]
    package = {**os.environ, "PYTHONPATH": str(Path(tf1pipe.__file__).parents[1])}
    subprocess.run(command, cwd=folder, env=package, stdout=sys.stderr, check=True)
    subprocess.run(["patch", "-s", "-p1", "-i", "port.patch"], cwd=folder, check=True)
    return copy


def lifted(build):
    return tensorflow().data.make_one_shot_iterator(tf1pipe.graph.to_dataset(build)).get_next()


class Pass(NamedTuple):
    rate: float  # records a second
    labels: list


def one_pass(build):
    """Timed from the first fetch to the last batch, so that filling a shuffle buffer counts on each side."""
    tf = tensorflow()
    labels, times = [], []
    with tf.Graph().as_default():
        batch = build()
        with tf.train.MonitoredSession() as session:
            start = time.perf_counter()
            while True:
                labels += session.run(batch)[1].tolist()
                times.append(time.perf_counter())
    return Pass(len(labels) / (times[-1] - start), sorted(labels))


def compare(job, queue, patched, runs):
    """Print a row of the table."""
    builds = {"queue": queue, "patch": patched, "to_dataset": partial(lifted, queue)}
    rates = {side: [] for side in builds}
    for at in range(runs):
        order = reversed(list(builds)) if at % 2 else builds
        passes = {side: one_pass(builds[side]) for side in order}
        for side, result in passes.items():
            if result.labels != passes["queue"].labels or len(result.labels) != FILES * RECORDS_A_FILE:
                raise SystemExit(f"{job}: the {side} side did not give each record once")
            rates[side].append(result.rate)
    ratios = {side: np.divide(rates[side], rates["queue"]) for side in ("patch", "to_dataset")}
    cells = [f"{np.median(rounds):.2f} ({rounds.min():.2f} to {rounds.max():.2f})" for rounds in ratios.values()]
    print(f"| {job} | {statistics.median(rates['queue']):,.0f} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    import_tensorflow_quietly()
    tensorflow().logging.set_verbosity("ERROR")
    with tempfile.TemporaryDirectory() as folder:
        files = write_files(folder)
        old, new = runpy.run_path(str(SCRIPT)), runpy.run_path(migrate(folder, files))
        print(f"\nTensorFlow {tensorflow().__version__}:\n")
        print("| Input | Queue, records/s | The patch | `to_dataset` |\n|---|--:|--:|--:|")
        for job, name in ("Training", "training_input"), ("Evaluation", "evaluation_input"):
            compare(job, partial(old[name], files), partial(new[name], files), args.runs)


if __name__ == "__main__":
    main()
