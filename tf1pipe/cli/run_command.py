"""``tf1pipe run``: run an unmodified TensorFlow 1 script on the installed TensorFlow."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys

from tf1pipe.revive.launch import command_line, script_and_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="SCRIPT [ARGS...]", help="the script to run")
    parser.usage = "%(prog)s [-h] SCRIPT [ARGS...]"


def run(args: argparse.Namespace) -> int:
    command = command_line("tf1pipe.revive.launch", script_and_arguments(args.command))
    if os.name != "posix":
        return subprocess.call(command)
    # The script takes over this process, so its signals, streams and exit status need no forwarding.
    sys.stdout.flush()
    os.execv(command[0], command)
