"""``tf1pipe dump``, and the two scripts that are this command with another engine."""

from __future__ import annotations

import argparse
import os
import tempfile
from contextlib import ExitStack

from tf1pipe.cli import console, options
from tf1pipe.errors import Place, UsageError, counted, warn
from tf1pipe.files.paths import resolve
from tf1pipe.files.sources import Source
from tf1pipe.files.storage import is_url
from tf1pipe.parallel.workers import Parallelism
from tf1pipe.readers.direct import DirectReader
from tf1pipe.readers.pipelines import IteratorPipeline, QueuePipeline
from tf1pipe.schema.infer.inference import infer
from tf1pipe.tools.dump.folder import Folder
from tf1pipe.tools.dump.job import Dump, DumpOptions
from tf1pipe.tools.sample import write_sample

ENGINES = {"direct": DirectReader, "queue": QueuePipeline, "iterator": IteratorPipeline}

parse = options.parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser, required=False)
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument("--demo", action="store_true", help="dump the built-in sample instead of FILES")
    parser.add_argument("--engine", choices=ENGINES, default="direct", help="how to read (default: %(default)s)")
    parser.add_argument("--format", choices=["auto", "jpg", "png", "npy"], default="auto", help="of the pictures")
    options.add_range(parser)
    parser.add_argument("--limit", type=options.whole, metavar="N", help="stop after N of the chosen records")
    parser.add_argument("--batch-size", type=options.positive, metavar="N", help="records for each sess.run")
    parser.add_argument("--by-label", action="store_true", help="a folder for each class")
    parser.add_argument("--per-folder", type=options.positive, metavar="N", help="a subfolder for each N records")
    parser.add_argument("--skip-bad", action="store_true", help="leave out and count records that do not fit")
    reuse = parser.add_mutually_exclusive_group()
    reuse.add_argument("--overwrite", action="store_true", help="replace what an earlier dump wrote in DIR")
    reuse.add_argument("--resume", action="store_true", help="finish a dump that was stopped")
    parser.add_argument("-q", "--quiet", action="store_true", help="print only warnings and errors")
    options.add_selection(parser)
    options.add_meaning(parser)
    options.add_limits(parser)
    options.add_workers(parser)


def run(args: argparse.Namespace) -> int:
    if args.demo == bool(args.files):
        raise UsageError("pass either record files or --demo.")
    if args.scheduler and args.engine != "direct":
        raise UsageError(f"the {args.engine} engine is one session. For --scheduler, use --engine direct.")
    if not args.output or is_url(args.output):
        raise UsageError("-o takes the path of a folder. To fill a bucket, mount it or upload the folder afterwards.")
    print_status, limits = console.status_printer(args.quiet), options.limits_of(args)
    given, folder = options.overrides_of(args), Folder(args.output, args.overwrite or args.resume)
    folder.check_free()
    with ExitStack() as stack:
        sources = [_demo_source(stack)] if args.demo else resolve(args.files)
        inference = infer(sources, given, limits)
        chosen = DumpOptions(
            format=args.format,
            value_range=args.range,
            limit=args.limit,
            by_label=args.by_label,
            per_folder=args.per_folder,
            skip_bad=args.skip_bad,
            resume=args.resume,
            batch_size=args.batch_size,
            reader=ENGINES[args.engine],
            limits=limits,
            parallelism=Parallelism(args.jobs, args.scheduler),
            given=given,
            selection=options.selection_of(args),
        )
        dump = Dump(sources, inference, folder, chosen)
        for line in inference.explain():
            print_status(line)
        if args.engine != "direct":
            console.import_tensorflow_quietly()
        inputs = [*(source.location for source in sources), *options.named_files(args)]
        dump.run(inputs, print_status, stack.enter_context(console.progress_bar(args.quiet, sources)))
    if not args.quiet:
        skipped = f"; skipped {counted(dump.bad.count, 'bad record')}" if dump.bad.count else ""
        print(f"Wrote {counted(folder.records, 'record')} to {Place(args.output)}{skipped}.")
    elif dump.bad.count:
        warn(f"skipped {counted(dump.bad.count, 'bad record')}.")
    return 0


def _demo_source(stack: ExitStack) -> Source:
    path = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "sample.tfrecords")
    write_sample(path)
    # A name that is the same in every run, so that the manifest is too.
    return resolve(path)[0]._replace(path="sample.tfrecords")
