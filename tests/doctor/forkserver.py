"""Imports TensorFlow once, then runs each ``tf1pipe doctor`` command in a fork, which saves ten seconds a test.

Only the start of the script's process differs from the real command. test_command.py covers that.
"""

import json
import os
import sys

import tensorflow  # noqa: F401

from tf1pipe import cli
from tf1pipe.cli import doctor_command
from tf1pipe.doctor import supervise


class Forked:
    def __init__(self, pid):
        self.pid, self.status = pid, None

    def poll(self, flags=os.WNOHANG):
        if self.status is None:
            pid, status = os.waitpid(self.pid, flags)
            if pid:
                self.status = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        return self.status

    def wait(self):
        return self.poll(0)


def fork_script(command, descriptor):
    descriptor = os.dup(descriptor)
    pid = os.fork()
    if pid:
        os.close(descriptor)
        return Forked(pid)
    os.setsid()
    raise BecomeScript([str(descriptor), *command[command.index("-c") + 3 :]])


class BecomeScript(BaseException):
    """Unwinds the doctor's frames in the fork, so that the script ends by Python's ordinary exit."""


def serve():
    for line in sys.stdin:
        request = json.loads(line)
        pid = os.fork()
        if not pid:
            return request
        print(Forked(pid).wait(), flush=True)
    sys.exit()


def skip_teardown():
    """Unloading TensorFlow takes longer than most tests."""
    sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    import atexit

    request = serve()
    os.chdir(request["cwd"])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number, name in ((1, "stdout.txt"), (2, "stderr.txt")):
        os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
    supervise.start_process = fork_script
    try:
        status = cli.main(request["argv"])
    except BecomeScript as script:
        arguments = script.args[0]
    else:
        skip_teardown()
    atexit.register(skip_teardown)
    status = 1
    try:
        doctor_command.child(arguments)
        status = 0
    except SystemExit as exit:
        status = exit.code or 0
