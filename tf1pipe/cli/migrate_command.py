"""``tf1pipe migrate``: port a script's queue pipelines to ``tf.data``, and prove that the batches are the same."""

from __future__ import annotations

import argparse
import os
import sys

from tf1pipe.cli.observing import add_limit_arguments, check_limits, check_output_file, check_patch_file, say
from tf1pipe.cli.program_options import add_program_arguments, program_from
from tf1pipe.errors import UsageError, counted, printable
from tf1pipe.files.outputs import PATCH
from tf1pipe.migrate import report
from tf1pipe.migrate.messages import Limits
from tf1pipe.migrate.migration import Interrupted, Migrated, Migration, NotMigrated
from tf1pipe.migrate.runs import Runner
from tf1pipe.revive.program import Program
from tf1pipe.rewrite.tree import INSTALL, has_parser
from tf1pipe.writing.staging import write_whole

_STDERR = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--patch", metavar="FILE", help="write the diff there, rather than print it")
    parser.add_argument("--batches", type=int, metavar="N", help="compare at most this many batches of each input")
    add_limit_arguments(parser)
    add_program_arguments(parser)
    options = "[--patch FILE] [--batches N] [--timeout SECONDS] [--max-runs N] [--python 2|3]"
    parser.usage = f"%(prog)s {options} (SCRIPT | -m MODULE) [ARGS...]"


def run(args: argparse.Namespace) -> int:
    program = program_from(args)
    _check_options(args, program)
    try:
        return _migrate(args, program)
    except Interrupted as interruption:
        _tell(args, "tf1pipe migrate: interrupted. No patch was written.")
        return 128 + interruption.signal


def _migrate(args: argparse.Namespace, program: Program) -> int:
    from tf1pipe.migrate.writing import write

    _tell(args, "tf1pipe migrate: the script will run two or three times. Whatever it writes, it will write each time.")
    runner = Runner(program, stdout=None if args.patch else _STDERR)
    limits = Limits(args.timeout, args.batches, args.max_runs)
    migration = Migration(runner, limits, lambda news: _tell(args, f"tf1pipe migrate: {news}."))
    if migration.first.errors:
        _tell(args, report.of_errors(migration.first) + _stale(args.patch))
        return 1
    if not migration.first.found:
        _tell(args, report.of_no_pipeline(migration.first) + _stale(args.patch))
        return 1
    try:
        migrated = migration.port(write)
    except NotMigrated as failure:
        _tell(args, f"{report.of_failure(failure)}\n\ntf1pipe migrate: no patch was written.{_stale(args.patch)}")
        return 1
    _deliver(args, migrated, report.of_success(migrated, migration.first))
    return 0


def _deliver(args: argparse.Namespace, migrated: Migrated, proofs: str) -> None:
    if args.patch:
        check_patch_file(args.patch)  # the script may have made a file of that name
        write_whole(args.patch, migrated.patch.diff())
    else:
        sys.stdout.buffer.write(migrated.patch.diff())
        sys.stdout.flush()
    name = printable(args.patch) if args.patch else "the diff"
    what = f"{counted(len(migrated.proofs), 'pipeline')} in {counted(len(migrated.patch.contents), 'file')}"
    command = printable(migrated.patch.command(args.patch or "FILE"))
    _tell(args, f"{proofs}\n\ntf1pipe migrate: {name} ports {what}. Your files are unchanged. To apply it: {command}")


def _stale(path: str | None) -> str:
    return f" {printable(path)} is from before, and is left as it was." if path and os.path.exists(path) else ""


def _tell(args: argparse.Namespace, text: str) -> None:
    """Without a file for it, standard output is the diff's alone."""
    say(f"\n{text}", sys.stdout if args.patch else sys.stderr)


def _check_options(args: argparse.Namespace, program: Program) -> None:
    check_limits(args, "migrate")
    if args.batches is not None and args.batches < 1:
        raise UsageError(f"--batches must be at least 1, not {args.batches}.")
    if program.is_notebook:
        raise UsageError("a notebook cannot be patched. Export it with 'jupyter nbconvert --to script', and name that.")
    if args.patch is not None:
        check_output_file("--patch", args.patch, PATCH, program)
        check_patch_file(args.patch)
    if not has_parser():
        raise UsageError(f"migrate needs a parser. Install it: {INSTALL}")
