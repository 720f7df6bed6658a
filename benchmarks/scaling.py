"""Time and peak memory of streaming jobs at one and ten times the input: ``python -m benchmarks.scaling``. Linux."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import inputs

RECORDS = 12_000
JOBS = {
    "QueuePipeline": "sum(1 for _ in stack.enter_context(tf1pipe.QueuePipeline(path)))",
    "dump_queue.py": "main(['dump', path, '-o', out, '--engine', 'queue', '-q'])",
    "dump": "main(['dump', path, '-o', out, '--jobs', '1', '-q'])",
    "inspect": "main(['inspect', path])",
    "count": "main(['count', path, '--jobs', '1'])",
    "verify": "main(['verify', path, '--jobs', '1'])",
    "convert --shuffle --shards 4": "main(['convert', path, '-o', out, '--shuffle', '--shards', '4', '-q'])",
    "verify --salvage, on garbage": "main(['verify', path + '-garbage', '--salvage', out, '--jobs', '1'])",
}
SCRIPT = """
import contextlib, sys, time, tf1pipe
from tf1pipe.cli import console, main
path, out, job = sys.argv[1:]
if "ueue" in job:
    console.import_tensorflow_quietly()
start = time.perf_counter()
with contextlib.ExitStack() as stack:
    eval(job)
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def measure(job, path):
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output([sys.executable, "-c", SCRIPT, str(path), f"{folder}/out", job], text=True)
    seconds, kilobytes = output.splitlines()[-1].split()
    return float(seconds), int(kilobytes) / 1024


def main():
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    with tempfile.TemporaryDirectory() as folder:
        once, ten = Path(folder, "once"), Path(folder, "ten")
        inputs.write(once, inputs.small(RECORDS))
        ten.write_bytes(once.read_bytes() * 10)
        for path in (once, ten):
            Path(f"{path}-garbage").write_bytes(np.random.RandomState(0).bytes(path.stat().st_size))
        print(f"| Job | Seconds, {RECORDS:,} records | At ten times | Peak MB | At ten times |\n|---|--:|--:|--:|--:|")
        for name, job in JOBS.items():
            (seconds, memory), (more_seconds, more_memory) = measure(job, once), measure(job, ten)
            print(f"| `{name}` | {seconds:.2f} | {more_seconds:.2f} | {memory:.0f} | {more_memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
