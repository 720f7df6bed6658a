"""``tf1pipe count``."""

from __future__ import annotations

import argparse

from tf1pipe.cli import options
from tf1pipe.errors import DataError, counted
from tf1pipe.files.paths import resolve
from tf1pipe.parallel.ranges import sound_ranges
from tf1pipe.parallel.workers import Parallelism, open_workers

parse = options.parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_limits(parser, pictures=False)
    options.add_workers(parser)


def run(args: argparse.Namespace) -> int:
    sources, total = resolve(args.files), 0
    try:
        with open_workers(Parallelism(args.jobs, args.scheduler), sources) as workers:
            for part in sound_ranges(sources, options.limits_of(args), workers):
                total += part.records
    except DataError as error:
        raise error.at(error.place, f"{counted(total, 'sound record')} came before it." if total else "") from None
    print(total)
    return 0
