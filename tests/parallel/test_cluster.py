"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import signal
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests import processes
from tests.data import folder_bytes, lines, noise, picture, raw, tutorial, write
from tests.processes import TF1PIPE

distributed = pytest.importorskip("distributed", reason="Dask is not installed")
DASK = [sys.executable, "-m", "dask"]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(here, request):
    """Starts workers, and gives the scheduler's address and their processes."""
    with ExitStack() as stack:

        def launch(*args, cwd="/"):
            log = stack.enter_context(open("dask.log", "a"))  # noqa: SIM115
            process = stack.enter_context(processes.start(*DASK, *args, *LOCAL, stdout=log, stderr=log, cwd=cwd))
            stack.callback(process.kill)
            return process

        def with_workers(count):
            workers = [launch("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(count)]
            with distributed.Client(address) as client:
                processes.wait_until(lambda: len(client.nthreads()) == count)
            return address, workers

        if hasattr(request, "param"):  # another tf1pipe, which the scheduler finds first
            Path("tf1pipe/parallel").mkdir(parents=True)
            Path("tf1pipe/__init__.py").write_text("")
            Path("tf1pipe/parallel/cluster.py").write_text(request.param)
        with_workers.scheduler = launch("scheduler", "--port", 0, "--scheduler-file", "scheduler.json", cwd=here)
        processes.wait_until(
            lambda: os.path.exists("scheduler.json") and Path("scheduler.json").read_text().endswith("}")
        )
        address = json.loads(Path("scheduler.json").read_text())["address"]
        yield with_workers


def test_a_killed_worker_loses_and_doubles_nothing(cluster):
    address, workers = cluster(2)
    noise("a", 4000)
    files = ["a"] * 8
    for command in (["count"], ["verify", "--json"]):
        alone = processes.run(*TF1PIPE, *command, *files).stdout
        assert processes.run(*TF1PIPE, *command, *files, "--scheduler", address).stdout == alone
    for name, flags in (("x", ["--jobs", 1]), ("y", ["--scheduler", address])):
        processes.run(*TF1PIPE, "convert", "a", "-o", name, "--encode", "jpeg", *flags)
    assert Path("x").read_bytes() == Path("y").read_bytes()
    chosen = ["--records", "7,3990-4010,31000-", "--label", "6", "--label", "3999"]
    processes.run(*TF1PIPE, "dump", *files, "-o", "some", *chosen, "--scheduler", address)
    assert lines("some/labels.txt") == ["7.jpg 6", "4000.jpg 3999", "4007.jpg 6", "32000.jpg 3999"]
    processes.run(*TF1PIPE, "dump", *files, "-o", "alone")
    with processes.start(*TF1PIPE, "dump", *files, "-o", "out", "--scheduler", address) as process:
        processes.wait_until(lambda: os.path.exists("out/3000.jpg"))
        workers[0].kill()
        assert len(lines("out/labels.txt")) < 32000
        assert process.communicate(timeout=120)[0] == "Wrote 32,000 records to out.\n"
    assert folder_bytes("out") == folder_bytes("alone")


def test_storage_that_the_workers_cannot_see(cluster):
    address, _ = cluster(1)
    tutorial("a", 3)
    # This path leads to each process's own working folder.
    assert "cannot see" in processes.run(*TF1PIPE, "count", "/proc/self/cwd/a", "--scheduler", address, status=1).stderr


def test_no_workers(cluster):
    done = processes.run(*TF1PIPE, "count", tutorial("a", 3), "--scheduler", cluster(0)[0], status=1, timeout=40)
    assert "has no workers" in done.stderr


def test_an_unreachable_scheduler(here):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = processes.run(
            *TF1PIPE, "dump", tutorial("a", 3), "-o", "out", "--scheduler", address, status=1, timeout=40
        )
    assert "cannot reach a Dask scheduler" in done.stderr and not folder_bytes("out")


@pytest.mark.parametrize(
    "cluster, expected",
    [
        ("raise ImportError('absent')", "cannot take this job"),
        ("def _look(paths): return '0.0', []", "has tf1pipe 0.0"),
    ],
    indirect=["cluster"],
)
def test_the_schedulers_environment_is_checked(cluster, expected, here):
    address, _ = cluster(0)
    path = here / tutorial("a", 3)
    done = processes.run(*TF1PIPE, "count", path, "--scheduler", address, status=1, timeout=60, cwd="/")
    assert "the Dask scheduler" in done.stderr and expected in done.stderr


def test_a_frozen_scheduler(cluster):
    address, _ = cluster(1)
    noise("a", 4000)
    impatient = (
        "import sys, tf1pipe.cli, tf1pipe.parallel.cluster as cluster;"
        "cluster._SILENT_SECONDS, cluster._CONNECT_SECONDS = 4, 2; sys.exit(tf1pipe.cli.main(sys.argv[1:]))"
    )
    dump = [sys.executable, "-c", impatient, "dump", *["a"] * 8, "--scheduler", address, "-o"]
    with processes.start(*dump, "out") as process:
        processes.wait_until(lambda: os.path.exists("out/1.jpg") or process.poll())
        cluster.scheduler.send_signal(signal.SIGSTOP)
        try:
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 1 and "stopped answering" in errors and "Traceback" not in errors
    assert "has not answered" in processes.run(*dump, "other", status=1, timeout=60).stderr


def test_a_workers_warning_reaches_the_user(cluster):
    address, _ = cluster(1)
    write("a", [raw(picture(at, (12, 16, 4)), at) for at in range(3)])
    done = processes.run(*TF1PIPE, "dump", "a", "-o", "out", "--format", "jpg", "--scheduler", address)
    assert done.stderr.count("warning: JPEG has no alpha channel") == 1
