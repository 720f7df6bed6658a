"""``tf1pipe codegen``."""

from __future__ import annotations

import argparse

from tf1pipe.cli import console, options
from tf1pipe.files.paths import resolve
from tf1pipe.schema.infer.inference import infer
from tf1pipe.tools.codegen.script import STYLES, generate

parse = options.parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    parser.add_argument("--style", choices=STYLES, default="queue", help="of the script (default: %(default)s)")
    parser.add_argument("-q", "--quiet", action="store_true", help="do not say what was inferred")
    options.add_meaning(parser)
    options.add_limits(parser)


def run(args: argparse.Namespace) -> int:
    given, limits = options.overrides_of(args), options.limits_of(args)
    sources = resolve(args.files)
    inference = infer(sources, given, limits)
    script = generate(sources, inference, args.style, limits)
    for line in inference.explain():
        console.status_printer(args.quiet)(line)
    print(script, end="")
    return 0
