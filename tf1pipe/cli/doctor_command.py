"""``tf1pipe doctor``: run a script under observation, and explain the faults of its input pipeline."""

from __future__ import annotations

import argparse
import itertools
import os
import sys

from tf1pipe.cli.observing import add_limit_arguments, check_limits, check_output_file, check_patch_file, say
from tf1pipe.cli.program_options import USAGE, add_program_arguments, program_from
from tf1pipe.doctor import report
from tf1pipe.doctor.model_view.sheet import check_sheet_file, kind_of, write_sheet
from tf1pipe.doctor.repair import summary
from tf1pipe.doctor.repair.advice import with_own_names
from tf1pipe.doctor.repair.rounds import Rounds
from tf1pipe.doctor.supervise import Ending, Outcome, supervise
from tf1pipe.doctor.trace_page.page import render_page
from tf1pipe.errors import UsageError, printable
from tf1pipe.files.outputs import JSON, PAGE, PATCH
from tf1pipe.observe.process import ObservedScript
from tf1pipe.revive.program import Program
from tf1pipe.rewrite.tree import INSTALL, has_parser
from tf1pipe.writing.staging import write_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE.json", help="also write the findings as JSON")
    parser.add_argument("--trace", metavar="FILE.html", help="write a page that shows the pipeline and each run")
    parser.add_argument("--show", metavar="FILE.png|FILE.html", help="draw the pictures and labels given to the model")
    parser.add_argument("--patch", metavar="FILE", help="write the repair as a diff; the script runs several times")
    add_limit_arguments(parser)
    add_program_arguments(parser)
    outputs = "[--report FILE.json] [--trace FILE.html] [--show FILE.png|FILE.html] [--patch FILE]"
    parser.usage = f"%(prog)s {outputs} [--timeout SECONDS] [--max-runs N] {USAGE}"


def run(args: argparse.Namespace) -> int:
    program = program_from(args)
    _check_options(args, program)
    if args.patch:
        say(
            "tf1pipe doctor: the script will run several times, once more for each repair that is tried. "
            "Whatever it writes or sends, it will do each time."
        )
    input_start = _input_position() if args.patch else None
    found = supervise(ObservedScript(program, bool(args.trace), args.max_runs, bool(args.show)), args.timeout)
    outcome = with_own_names(found)
    if args.report:
        write_whole(args.report, report.as_json(outcome).encode())
    if args.trace:
        write_whole(args.trace, render_page(outcome).encode())
    say("\n" + report.as_text(outcome))
    if args.trace:
        say(f"The trace is in {printable(args.trace)}.")
    if args.show:
        say("\n" + write_sheet(args.show, outcome.examiner))
    if args.patch:
        rounds = _repair(args, program, found, input_start)
        _write_patch(args, outcome, rounds)
        outcome = rounds.interruption or outcome
    if outcome.ending is Ending.INTERRUPTED:
        return 128 + outcome.status
    return 1 if outcome.is_failure else 0


def _repair(args: argparse.Namespace, program: Program, first: Outcome, input_start: int | None) -> Rounds:
    def run_again() -> Outcome:
        if input_start is not None:
            os.lseek(sys.stdin.fileno(), input_start, os.SEEK_SET)
        return supervise(ObservedScript(program, False, args.max_runs), args.timeout)

    rounds = Rounds(first, run_again, lambda news: say(f"\ntf1pipe doctor: {news}"))
    rounds.go_on()
    return rounds


def _write_patch(args: argparse.Namespace, first: Outcome, rounds: Rounds) -> None:
    if rounds.repaired:
        check_patch_file(args.patch)  # the script may have made a file of that name
        write_whole(args.patch, rounds.patch.diff())
    if args.report:
        write_whole(args.report, summary.as_json(first, rounds, args.patch).encode())
    say("\n" + summary.as_text(rounds, args.patch))


def _input_position() -> int | None:
    """Where standard input stands, if it is a file that each run can read afresh."""
    return os.lseek(sys.stdin.fileno(), 0, os.SEEK_CUR) if sys.stdin and sys.stdin.seekable() else None


def _check_options(args: argparse.Namespace, program: Program) -> None:
    check_limits(args, "the doctor")
    _check_outputs(args, program)
    if args.show:
        check_sheet_file(args.show)
    if args.patch:
        check_patch_file(args.patch)
        if not has_parser():
            raise UsageError(f"--patch needs a parser. Install it: {INSTALL}")


def _check_outputs(args: argparse.Namespace, program: Program) -> None:
    options = (("--report", args.report, JSON), ("--trace", args.trace, PAGE), ("--patch", args.patch, PATCH))
    outputs = [(option, path, kind) for option, path, kind in options if path]
    if args.show is not None:
        outputs.append(("--show", args.show, kind_of(args.show)))
    for (option, path, _), (other, other_path, _) in itertools.combinations(outputs, 2):
        if os.path.realpath(path) == os.path.realpath(other_path):
            raise UsageError(f"{option} and {other} name the same file. Give each its own.")
    for option, path, kind in outputs:
        check_output_file(option, path, kind, program)
