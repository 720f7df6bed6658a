"""``tf1pipe doctor``: run a script under observation, and explain the faults of its input pipeline."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from tf1pipe.doctor import report
from tf1pipe.doctor.supervise import Ending, supervise
from tf1pipe.doctor.trace_page.page import render_page
from tf1pipe.errors import UsageError, printable
from tf1pipe.observe.process import ObservedScript
from tf1pipe.revive.launch import script_and_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE.json", help="also write the findings as JSON")
    parser.add_argument("--trace", metavar="FILE.html", help="write a page that shows the pipeline and each run")
    parser.add_argument(
        "--timeout",
        type=float,
        default=60.0,
        metavar="SECONDS",
        help="the longest that one fetch may take (default 60)",
    )
    parser.add_argument("--max-runs", type=int, metavar="N", help="stop the script after this many session runs")
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="SCRIPT [ARGS...]", help="the script to run")
    parser.usage = (
        "%(prog)s [--report FILE.json] [--trace FILE.html] [--timeout SECONDS] [--max-runs N] SCRIPT [ARGS...]"
    )


def run(args: argparse.Namespace) -> int:
    argv = script_and_arguments(args.command)
    _check_options(args, argv[0])
    outcome = supervise(ObservedScript(argv, bool(args.trace), args.max_runs), args.timeout)
    if args.report:
        Path(args.report).write_text(report.as_json(outcome), encoding="utf-8")
    if args.trace:
        Path(args.trace).write_text(render_page(outcome), encoding="utf-8")
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print("\n" + report.as_text(outcome).encode(encoding, "backslashreplace").decode(encoding), flush=True)
        if args.trace:
            print(f"The trace is in {printable(args.trace)}.", flush=True)
    except BrokenPipeError:
        # The exit status is still the verdict, whoever stopped reading.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if outcome.ending is Ending.INTERRUPTED:
        return 128 + outcome.status
    return 1 if outcome.is_failure else 0


def _check_options(args: argparse.Namespace, script: str) -> None:
    if os.name != "posix":
        raise UsageError("the doctor needs Linux or macOS. On Windows, run it in WSL.")
    if not args.timeout > 0:
        raise UsageError(f"--timeout must be above 0, not {args.timeout:g}.")
    if args.max_runs is not None and args.max_runs < 1:
        raise UsageError(f"--max-runs must be at least 1, not {args.max_runs}.")
    for option, path in (("--report", args.report), ("--trace", args.trace)):
        if not path:
            continue
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
            raise UsageError(f"{option} {printable(path)} cannot be written. Name a file in a folder that exists.")
        if path.endswith(".py") or os.path.realpath(path) == os.path.realpath(script):
            raise UsageError(
                f"{option} {printable(path)} would overwrite a script. Name the output file after {option}."
            )
