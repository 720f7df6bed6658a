"""The command line: the only place that prints or exits.

Each command is a module with ``add_arguments(parser)`` and ``run(args) -> int``, imported only when it is chosen.
"""

from __future__ import annotations

import argparse
import errno
import importlib
import io
import os
import sys
import warnings
from contextlib import nullcontext, suppress
from typing import Any, Sequence

from tf1pipe import __version__
from tf1pipe.cli.streams import surviving_closed_pipes
from tf1pipe.errors import DataWarning, Error, UsageError, printable

COMMANDS = {
    "dump": "write each record as a picture, with labels.txt and a manifest",
    "inspect": "describe record files and what their bytes mean",
    "count": "count records",
    "cat": "print records as JSON Lines",
    "show": "draw records as a picture or a web page",
    "codegen": "print a script that reads the files without tf1pipe",
    "convert": "write record files from pictures, arrays, CIFAR, IDX or other record files",
    "verify": "report every fault in record files, and salvage what is intact",
    "sample": "write a small data set whose pictures show their own label",
    "run": "run an unmodified TensorFlow 1 script on the installed TensorFlow",
    "doctor": "run a TensorFlow 1 script and explain its input pipeline's faults",
    "migrate": "port a script's queue pipelines to tf.data, and prove that the batches are the same",
    "lesson": "list or run the lessons on sessions and queues",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run ``tf1pipe COMMAND ...`` and return the exit status."""
    argv = list(sys.argv[1:] if argv is None else argv)
    if argv and argv[0] in COMMANDS:
        return dispatch(argv[0], argv[1:], prog=f"tf1pipe {argv[0]}")
    parser = argparse.ArgumentParser(prog="tf1pipe", description="Read, write and debug TensorFlow 1 input data.")
    parser.add_argument("--version", action="version", version=f"tf1pipe {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(argv)
    parser.print_help(sys.stderr)
    return 2


def dispatch(name: str, argv: Sequence[str] | None = None, prog: str | None = None, **defaults: object) -> int:
    """Run one command, turning every expected failure into a message and an exit status."""
    if name not in ("run", "doctor", "migrate") and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a record may hold letters that the terminal lacks
    # A script that 'run' starts has the streams to itself.
    with nullcontext() if name == "run" else surviving_closed_pipes():
        status = _run(name, argv, prog, defaults)
        with suppress(OSError):  # after a failure, which has its message already
            sys.stdout.flush()
        return status


def _run(name: str, argv: Sequence[str] | None, prog: str | None, defaults: dict[str, object]) -> int:
    try:
        command = importlib.import_module(f"tf1pipe.cli.{name}_command")
        parser = argparse.ArgumentParser(prog=prog, description=COMMANDS[name], allow_abbrev=False)
        command.add_arguments(parser)
        parser.set_defaults(**defaults)
        parse = getattr(command, "parse", argparse.ArgumentParser.parse_args)
        args = parse(parser, list(sys.argv[1:] if argv is None else argv))
        with warnings.catch_warnings():
            _print_data_warnings()
            status: int = command.run(args)
        sys.stdout.flush()
        return status
    except Error as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        print(f"error: {_describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130


def _print_data_warnings() -> None:
    show_other = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *rest: Any, **options: Any) -> None:
        if issubclass(category, DataWarning):
            print(f"warning: {message}", file=sys.stderr)
        else:
            show_other(message, category, *rest, **options)

    warnings.simplefilter("default", DataWarning)
    warnings.showwarning = show


def _describe(error: OSError) -> str:
    where = f"{printable(os.fsdecode(error.filename))}: " if isinstance(error.filename, (str, bytes)) else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{where}the disk is full or a size limit is reached ({error.strerror}). Free space, or write elsewhere."
    return f"{where}{error.strerror or error}. Check the path and its permissions."
