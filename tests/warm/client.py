"""``client.py SOCKET ARGS...``: have the server do what ``python ARGS...`` would."""

import array
import marshal
import os
import socket
import sys


def is_open(descriptor):
    try:
        os.fstat(descriptor)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    descriptors = [descriptor for descriptor in range(64) if is_open(descriptor)]
    request = {"args": sys.argv[2:], "cwd": os.getcwd(), "environ": dict(os.environ), "descriptors": descriptors}
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    connection.connect(sys.argv[1])
    connection.sendmsg(
        [marshal.dumps(request)], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", descriptors))]
    )
    status = int(connection.recv(16))
    if os.WIFSIGNALED(status):
        os.kill(os.getpid(), os.WTERMSIG(status))
    os._exit(os.WEXITSTATUS(status) if os.WIFEXITED(status) else 1)
