"""``tf1pipe doctor`` as a user starts it: real processes and real signals."""

import json
import os
import signal
import subprocess
import time

import pytest

from tests import processes
from tests.old_code import cases

# Leaves a grandchild behind, which only the doctor can clear away.
FAMILY = """
import os, subprocess, sys
sleeper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
print(os.getpid(), sleeper.pid, flush=True)
"""


def is_gone(pid):
    for _ in range(100):
        try:
            os.kill(pid, 0)
            with open(f"/proc/{pid}/stat") as status:
                if status.read().rpartition(")")[2].split()[0] == "Z":
                    return True
        except ProcessLookupError:
            return True
        except FileNotFoundError:  # gone this instant, or a system without /proc
            pass
        time.sleep(0.1)
    return False


@pytest.fixture
def start(folder):
    started = []

    def run(source):
        (folder / "script.py").write_text(FAMILY + source)
        command = [*processes.TF1PIPE, "doctor", "--report", "report.json", "script.py"]
        process = processes.start(*command, cwd=folder, stderr=None)
        started.append(process)
        return process, [int(pid) for pid in process.stdout.readline().split()]

    yield run
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()


def codes(folder):
    return [finding["code"] for finding in json.loads((folder / "report.json").read_text())["findings"]]


def test_certain_hang_ends_long_before_the_timeout_and_leaves_nothing(start, folder):
    process, family = start(cases.faulty("svhn-reader-without-runners"))
    assert process.wait(55) == 1
    assert codes(folder) == ["runners-not-started"]
    assert all(map(is_gone, family))


def test_ctrl_c_ends_a_blocked_fetch_and_keeps_the_findings(start, folder):
    blocked = "threading.Timer(0.5, print, ['blocked'], {'flush': True}).start()\n"
    blocked += "tf.Session().run(tf.py_func(time.sleep, [300], []))\n"
    process, family = start(cases.faulty("two-evals") + blocked)
    assert process.stdout.readline() == "blocked\n"
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 130
    assert "split-fetch" in codes(folder)
    assert all(map(is_gone, family))


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_killing_the_doctor_ends_the_script(start, number, status):
    process, family = start("import signal, time\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\ntime.sleep(300)\n")
    process.send_signal(number)
    assert process.wait(20) == status
    assert all(map(is_gone, family))


def test_half_migrated_script_really_fails_under_plain_python(tf1pipe, python, folder):
    (folder / "script.py").write_text(cases.faulty("queue-in-eager-mode"))
    plain = subprocess.run([python, "script.py"], cwd=folder, capture_output=True, timeout=120)
    result = tf1pipe("doctor", "--report", "report.json", "script.py")
    assert (result.returncode, codes(folder)) == ((1, ["eager-mode"]) if plain.returncode else (0, []))


def test_arguments_and_input_reach_the_script(tf1pipe, folder):
    (folder / "script.py").write_text("import sys\nprint(sys.argv, input(), 'numpy' in sys.modules)\n")
    result = tf1pipe("doctor", "--timeout", "5", "script.py", "--timeout", "--", "-h", input="typed\n")
    assert result.returncode == 0
    assert result.stdout.startswith("['script.py', '--timeout', '--', '-h'] typed False\n")


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        ([], "no script was named"),
        (["absent.py"], "absent.py does not exist"),
        (["."], "is a folder"),
        (["--timeout", "0", "pipeline.py"], "--timeout must be above 0"),
        (["--max-runs", "0", "pipeline.py"], "--max-runs must be at least 1"),
        (["--report", "absent/report.json", "pipeline.py"], "cannot be written"),
        (["--trace", "pipeline.py", "pipeline.py"], "would overwrite a script"),
    ],
)
def test_wrong_usage_exits_2(tf1pipe, argv, words):
    result = tf1pipe("doctor", *argv)
    assert result.returncode == 2
    assert words in result.stderr
