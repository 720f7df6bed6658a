"""Coverage-guided fuzzing with atheris: ``python -m tests.fuzz TARGET SECONDS``. It prints each kind of failure."""

import base64
import os
import sys
import tempfile
import traceback
import zlib
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tf1pipe"]):
    from tests.fuzz.targets import TARGETS, attempt

    for command in ("dump", "inspect", "verify", "show", "codegen", "convert"):
        __import__(f"tf1pipe.cli.{command}_command")

name, seconds = sys.argv[1:]
seen = set()


def one(data):
    try:
        attempt(name, data)
    except Exception as error:
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "tf1pipe" in frame.filename] or [None]
        place = f"{type(error).__name__} in {ours[-1]}"
        if place not in seen:
            seen.add(place)
            print(f"{name} | {place}: {error!s:.100} | {base64.b64encode(zlib.compress(data, 9)).decode()}", flush=True)


inputs = tempfile.mkdtemp()
for at, seed in enumerate(TARGETS[name][1]):
    Path(inputs, str(at)).write_bytes(seed)
os.chdir(tempfile.mkdtemp())
atheris.Setup([sys.argv[0], inputs, f"-max_total_time={seconds}", "-max_len=4096", "-timeout=20"], one)
atheris.Fuzz()
