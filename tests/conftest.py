import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from tests.warm import warm_python
from tf1pipe.cli import main

pytest_plugins = ["tests.old_code.fixtures"]

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def python():
    """The path of an interpreter in which TensorFlow is already imported."""
    with warm_python() as path:
        yield path


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(here, capfd):
    """Runs a command in this process, and checks its exit status."""

    def run(*args, status=0):
        capfd.readouterr()
        try:
            found = main([str(arg) for arg in args])
        except SystemExit as end:
            found = end.code
        result = Result(found, *capfd.readouterr())
        assert found == status, result
        assert "Traceback" not in result.err
        return result

    return run
