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

HERE = Path(__file__).parent
IS_TF1 = sys.version_info < (3, 8)  # TensorFlow 1 runs on nothing newer, and asking it would take an import


class Result(NamedTuple):
    status: int
    findings: list
    stdout: str
    stderr: str
    seconds: float

    @property
    def log(self):
        """For a failed assertion: the report, and the last traceback."""
        return self.stdout + self.stderr[max(self.stderr.rfind("Traceback"), 0) :][-2000:] * (
            "Traceback" in self.stderr
        )

    @property
    def codes(self):
        return [finding["code"] for finding in self.findings]


@pytest.fixture(scope="session")
def data_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    data.write_all(folder)
    shutil.copy(HERE / "scripts" / "pipeline.txt", folder / "pipeline.py")
    return folder


@pytest.fixture
def folder(data_folder, tmp_path):
    """A working folder with every data file, and the module ``pipeline`` that the scripts import."""
    return Path(shutil.copytree(data_folder, tmp_path / "work"))


class ForkServer:
    def __init__(self):
        self.process = None

    def run(self, request):
        if self.process is None:
            command = [sys.executable, str(HERE / "forkserver.py")]
            # One BLAS thread, since a thread pool does not survive a fork.
            environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            self.process = subprocess.Popen(command, env=environment, start_new_session=True, **pipes)
        try:
            print(json.dumps(request), file=self.process.stdin, flush=True)
            return int(self.process.stdout.readline())
        except BaseException:  # a test's timeout, which would leave the next test this one's answer
            self.stop()
            raise

    def stop(self):
        if self.process:
            os.killpg(self.process.pid, 9)
            self.process.communicate()
            self.process = None


@pytest.fixture(scope="session")
def fork_server():
    server = ForkServer()
    yield server
    server.stop()


@pytest.fixture
def doctor(fork_server, folder):
    """Write a script, and run the doctor on it."""

    def run(source, *options, name="script.py"):
        (folder / name).write_text(source, encoding="utf-8")
        argv = ["doctor", "--report", "report.json", *options, name]
        start = time.monotonic()
        status = fork_server.run({"cwd": str(folder), "argv": argv})
        stdout, stderr = ((folder / f"std{stream}.txt").read_text(errors="replace") for stream in ("out", "err"))
        assert (folder / "report.json").exists(), stderr[-1500:]
        assert "could not run" not in stdout, stdout
        findings = json.loads((folder / "report.json").read_text())["findings"]
        (folder / "report.json").unlink()
        return Result(status, findings, stdout, stderr, time.monotonic() - start)

    return run


@pytest.fixture
def tf1pipe(folder):
    """Run the real command in a fresh process."""

    def run(*argv, **options):
        command = [sys.executable, "-m", "tf1pipe", *argv]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, **options)

    return run
