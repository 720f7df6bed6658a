import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from . import data

_CAPTURED = {"capture_output": True, "text": True, "errors": "replace", "timeout": 150}
IS_TF1 = sys.version_info < (3, 8)  # TensorFlow 1 runs on nothing newer, and asking it would take an import


class Result(NamedTuple):
    status: int
    findings: list
    blind_spots: list
    stdout: str
    stderr: str
    seconds: float

    @property
    def log(self):
        """For a failed assertion: the report, and the last traceback."""
        if "Traceback" not in self.stderr:
            return self.stdout
        return self.stdout + self.stderr[self.stderr.rfind("Traceback") :][-2000:]

    @property
    def codes(self):
        return [finding["code"] for finding in self.findings]


@pytest.fixture(scope="session")
def data_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    data.write_all(folder)
    return folder


@pytest.fixture
def folder(data_folder, tmp_path):
    """A working folder with every data file, and the module ``pipeline`` that the scripts import."""
    return Path(shutil.copytree(data_folder, tmp_path / "work"))


@pytest.fixture
def doctor(python, folder):
    """Write a script, and run the doctor on it. ``without`` is a ``module:Class.method`` to take from TensorFlow."""

    def run(source, *options, name="script.py", without=None):
        (folder / name).write_text(source, encoding="utf-8")
        command = [python, "-m", "tf1pipe", "doctor", "--report", "report.json", *options, name]
        environment = {**os.environ, "WARM_WITHOUT": without} if without else None
        start = time.monotonic()
        done = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, **_CAPTURED)
        status, stdout, stderr = done.returncode, done.stdout, done.stderr
        assert (folder / "report.json").exists(), stderr[-1500:]
        assert "could not run" not in stdout, stdout
        report = json.loads((folder / "report.json").read_text())
        (folder / "report.json").unlink()
        blind_spots = report.get("blind_spots", [])
        assert without or not blind_spots, blind_spots
        return Result(status, report["findings"], blind_spots, stdout, stderr, time.monotonic() - start)

    return run


@pytest.fixture
def tf1pipe(folder):
    """Run the real command in a fresh process, or with the given ``python``."""

    def run(*argv, python=sys.executable, **options):
        return subprocess.run([python, "-m", "tf1pipe", *argv], cwd=folder, **_CAPTURED, **options)

    return run
