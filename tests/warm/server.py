"""``server.py SOCKET STAND_IN``: import TensorFlow, then run each client's command in a fork.

The environment variable ``WARM_WITHOUT`` names a ``module:Class.method`` that the fork must do without.
"""

import array
import atexit
import contextlib
import fcntl
import importlib
import marshal
import os
import runpy
import select
import signal
import socket
import sys
import threading


def accept_forever(listener):
    """Returns only in a fork, with that fork's client."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        connection, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return connection
        connection.close()


def stand_by(connection, worker):
    """Tell the client how the worker ended. If the client is killed first, the worker goes with it."""

    def kill_when_abandoned():
        select.select([connection], [], [])
        with contextlib.suppress(ProcessLookupError):
            os.killpg(worker, signal.SIGKILL)
        os._exit(0)

    watcher = threading.Thread(target=kill_when_abandoned)
    watcher.start()
    with contextlib.suppress(ConnectionError):
        connection.send(b"%d" % os.waitpid(worker, 0)[1])
    watcher.join()


def become_the_client(request, received):
    os.setsid()
    out_of_the_way = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, 100) for descriptor in received]
    for descriptor in received:
        os.close(descriptor)
    for moved, wanted in zip(out_of_the_way, request["descriptors"]):
        os.dup2(moved, wanted)
        os.close(moved)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["environ"])
    sys.path[:1] = ["", *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    if "WARM_WITHOUT" in os.environ:
        module, _, attribute = os.environ["WARM_WITHOUT"].partition(":")
        owner, method = attribute.split(".")
        delattr(getattr(importlib.import_module(module), owner), method)


def run(args):
    if args[0] == "-m":
        sys.argv = args[1:]
        runpy.run_module(args[1], run_name="__main__", alter_sys=True)
    elif args[0] == "-c":
        sys.argv = ["-c", *args[2:]]
        exec(args[1], {"__name__": "__main__"})
    else:
        sys.argv = args
        sys.path[0] = os.path.dirname(os.path.abspath(args[0]))
        runpy.run_path(args[0], run_name="__main__")


def skip_teardown():
    """Unloading TensorFlow takes longer than most tests."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    import tensorflow.compat.v1  # noqa: F401

    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(sys.argv[1])
    listener.listen()
    sys.executable = sys.argv[2]
    del __file__  # or the doctor would search this file as a part of the user's project
    print("ready", flush=True)

    connection = accept_forever(listener)
    message, [(_, _, packed)], _, _ = connection.recvmsg(1 << 18, 4096)
    request, received = marshal.loads(message), array.array("i", packed)
    worker = os.fork()
    if worker:
        for descriptor in received:
            os.close(descriptor)
        stand_by(connection, worker)
    connection.close()
    become_the_client(request, received)
    atexit.register(skip_teardown)  # the first to be registered is the last to run
    status = 1
    try:
        run(request["args"])
        status = 0
    except SystemExit as end:
        status = 1 if isinstance(end.code, str) else end.code or 0
        raise
