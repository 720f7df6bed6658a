"""Runs the jobs named on standard input, and answers each with its time and a summary of the data that it gave."""

import hashlib
import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import baselines, dali, ours
from tf1pipe.cli.console import import_tensorflow_quietly

JOBS = {**vars(baselines), **vars(dali), **vars(ours)}

_COMPARED = 200  # pictures whose thumbnails are compared where the two sides may differ by rounding

# A virtual machine gives free memory back to its host, and the first job to need it again would pay for all.
_WARM_BYTES = 800 << 20


def summary(result):
    """A hash of the labels, a hash of the pictures, and thumbnails."""
    if result is None or isinstance(result, int):
        return {"labels": result, "pictures": None, "thumbnails": []}
    if isinstance(result, str):
        labels = Path(result, "labels.txt").read_bytes()
        files = [Path(result, line.split()[0]) for line in labels.decode().splitlines()]
        pictures, first = map(Path.read_bytes, files), [np.array(Image.open(file)) for file in files[:_COMPARED]]
    else:
        labels = np.concatenate([np.ravel(label) for _, label in result]).astype(np.int64).tobytes()
        pictures = [image for images, _ in result for image in images.reshape(-1, *images.shape[-3:])]
        first = pictures[:_COMPARED]
    digest = hashlib.sha1()
    for picture in pictures:
        digest.update(picture)
    thumbnails = [np.array(Image.fromarray(image).resize((8, 8), Image.BOX)).tolist() for image in first]
    return {"labels": hashlib.sha1(labels).hexdigest(), "pictures": digest.hexdigest(), "thumbnails": thumbnails}


def run(name, path):
    job, folder = JOBS[name], tempfile.mkdtemp()
    np.ones(_WARM_BYTES, np.uint8)
    start = time.perf_counter()
    result = job(path, f"{folder}/out")
    answer = {"seconds": time.perf_counter() - start, **summary(result)}
    shutil.rmtree(folder)
    return answer


if __name__ == "__main__":
    if sys.argv[1] == "tensorflow":
        import_tensorflow_quietly()
    for line in sys.stdin:
        print(json.dumps(run(*json.loads(line))), flush=True)
