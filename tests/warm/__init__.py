"""A stand-in for ``python`` in which TensorFlow is already imported, which saves several seconds a command.

``server.py`` imports TensorFlow once, and forks for each command. ``client.py`` is the stand-in: it hands its
arguments, environment and open files to the server, and ends as the fork does. Tests of start-up itself, of signals and
of log noise use the real interpreter.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent


@contextmanager
def warm_python():
    """Gives the stand-in's path. A ``tf1pipe`` command lies beside it."""
    with tempfile.TemporaryDirectory(prefix="warm-") as folder:  # a socket's path must be short
        python, address = Path(folder, "python"), Path(folder, "socket")
        _write_command(python, sys.executable, "-IS", HERE / "client.py", address)
        _write_command(Path(folder, "tf1pipe"), python, "-m", "tf1pipe")
        # One BLAS thread, since a thread pool does not survive a fork.
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "TF_ENABLE_ONEDNN_OPTS": "0"}
        command = [sys.executable, str(HERE / "server.py"), str(address), str(python)]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout.readline() == "ready\n"
                yield str(python)
            finally:
                server.kill()


def _write_command(path, *words):
    path.write_text(f'#!/bin/sh\nexec {" ".join(shlex.quote(str(word)) for word in words)} "$@"\n')
    path.chmod(0o755)
