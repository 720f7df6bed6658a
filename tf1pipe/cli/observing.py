"""What ``doctor`` and ``migrate`` share: their limits on the script, and the checks of their output files."""

from __future__ import annotations

import argparse
import os
import sys
from typing import TextIO

from tf1pipe.errors import UsageError, printable
from tf1pipe.files.outputs import check_output
from tf1pipe.revive.program import Program
from tf1pipe.rewrite.patches import is_diff


def add_limit_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=float,
        default=60.0,
        metavar="SECONDS",
        help="the longest that one fetch may take (default 60)",
    )
    parser.add_argument("--max-runs", type=int, metavar="N", help="stop the script after this many session runs")


def check_limits(args: argparse.Namespace, command: str) -> None:
    if os.name != "posix":
        raise UsageError(f"{command} needs Linux or macOS. On Windows, run it in WSL.")
    if not args.timeout > 0:
        raise UsageError(f"--timeout must be above 0, not {args.timeout:g}.")
    if args.max_runs is not None and args.max_runs < 1:
        raise UsageError(f"--max-runs must be at least 1, not {args.max_runs}.")


def check_output_file(option: str, path: str, kind: str, program: Program) -> None:
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        raise UsageError(f"{option} {printable(path)} cannot be written. Name a file in a folder that exists.")
    if path.endswith(".py") or os.path.realpath(path) == os.path.realpath(program.path()):
        raise UsageError(f"{option} {printable(path)} would overwrite a script. Name the output file after {option}.")
    check_output(path, kind, [argument.rpartition("=")[2] for argument in program.argv])


def check_patch_file(path: str) -> None:
    """A patch may have any name, and so may a source file, so only its contents tell them apart."""
    if os.path.isfile(path) and os.path.getsize(path) and not is_diff(path):
        raise UsageError(f"--patch {printable(path)} would overwrite a file that is no patch. Write to another path.")


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
