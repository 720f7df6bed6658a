import glob
import os
import shutil
import sys
import zipfile

import pytest

from tests import processes
from tests.data import ROOT, lines


@pytest.mark.timeout(400)
def test_a_wheel_holds_everything_and_runs_outside_the_checkout(here):
    shutil.copytree(ROOT / "tf1pipe", "source/tf1pipe", ignore=shutil.ignore_patterns("__pycache__"))
    sources = {os.path.relpath(path, "source") for path in glob.glob("source/**/*.*", recursive=True)}
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, "source")
    processes.run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "./source")
    with zipfile.ZipFile(glob.glob("tf1pipe-*.whl")[0]) as wheel:
        assert sources <= set(wheel.namelist())
        wheel.extractall("installed")
    code = "import sys, tf1pipe.cli; assert 'installed' in tf1pipe.__file__; sys.exit(tf1pipe.cli.main())"
    command = ["dump", "--demo", "--engine", "queue", "-o", here / "out"]
    processes.run(
        sys.executable, "-c", code, *command, cwd="installed", env={**os.environ, "PYTHONPATH": str(here / "installed")}
    )
    assert len(lines("out/labels.txt")) == 20
