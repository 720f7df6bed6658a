"""``tf1pipe convert``, and the CIFAR script that is this command with the queue engine."""

from __future__ import annotations

import argparse
import re

from tf1pipe.cli import console, options
from tf1pipe.errors import Place, UsageError, counted, printable
from tf1pipe.formats.pictures.resizing import RESAMPLINGS
from tf1pipe.parallel.workers import Parallelism
from tf1pipe.tools.convert.conversion import Conversion
from tf1pipe.tools.convert.importers.detection import ALIASES, KINDS, SourceOptions, open_dataset
from tf1pipe.tools.convert.packing import Packer
from tf1pipe.tools.convert.relabel.job import Relabelling
from tf1pipe.writing.plan import Plan

parse = options.parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="SOURCE", help="CIFAR, IDX, class folders, a list, arrays or records"
    )
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a file, a prefix for shards, or an .npz")
    parser.add_argument("--overwrite", action="store_true", help="replace existing output")
    parser.add_argument("--skip-bad", action="store_true", help="leave out and list what cannot be read")
    parser.add_argument("-q", "--quiet", action="store_true", help="print only warnings and errors")
    source = parser.add_argument_group("source")
    kinds = f"one of {', '.join(KINDS)} (default: detected)"
    source.add_argument("--from", dest="kind", choices=[*KINDS, *ALIASES], metavar="KIND", help=kinds)
    source.add_argument("--label-column", metavar="NAME", help="of a CSV or TSV file, by title or number")
    source.add_argument("--label-bytes", type=options.whole, default=1, metavar="N", help="in a fixed-length record")
    source.add_argument("--header-bytes", type=options.whole, default=0, metavar="N", help="before the first such")
    source.add_argument("--engine", choices=["direct", "queue"], default="direct", help="to read CIFAR with")
    output = parser.add_argument_group("output")
    output.add_argument("--shards", type=_shards, metavar="N|auto", help="auto: 100 to 200 MB each")
    output.add_argument("--split", type=_split, metavar="NAME=SHARE,...", help="such as train=0.8,val=0.1,test=0.1")
    output.add_argument("--encode", choices=["keep", "raw", "png", "jpeg"], default="keep", help="the pictures as")
    output.add_argument("--resize", type=_size, metavar="HxW", help="every picture")
    output.add_argument(
        "--resample", choices=RESAMPLINGS, default="default", help="fast: a quicker resize, with other values"
    )
    output.add_argument("--channels", type=int, choices=[1, 3], help="make every picture grey or RGB")
    output.add_argument("--compression", type=str.lower, choices=["none", "gzip", "zlib"], help="of the files")
    output.add_argument("--shuffle", action="store_true", help="the records, on disk")
    output.add_argument("--seed", type=options.whole, default=0, help="of the split and the shuffle (default: 0)")
    mending = parser.add_argument_group("mending records by a dump's list")
    mending.add_argument("--relabel", metavar="LIST", help="an edited labels.txt; a record with no line is left out")
    mending.add_argument("--keep-unlisted", action="store_true", help="keep the records that LIST has no line for")
    options.add_selection(parser)
    options.add_meaning(parser)
    options.add_limits(parser)
    options.add_workers(parser)


def run(args: argparse.Namespace) -> int:
    plan = Plan(args.output, args.shards, args.split, args.compression, args.shuffle, args.seed)
    limits, in_graph = options.limits_of(args), args.engine == "queue"
    layout = args.label_column, args.label_bytes, args.header_bytes
    source = SourceOptions(args.kind, options.overrides_of(args), limits, *layout, in_graph, options.selection_of(args))
    relabelling = _relabelling(args)
    dataset = open_dataset(args.files, source, relabelling.apply if relabelling else None)
    named = [*options.named_files(args), *(relabelling.inputs if relabelling else ())]
    packer = Packer(args.encode, args.resize, args.channels, limits, args.resample)
    conversion = Conversion(dataset, plan, packer, args.overwrite, args.skip_bad, named)
    console.status_printer(args.quiet)(printable(f"source: {dataset.description}"))
    if in_graph:
        console.import_tensorflow_quietly()
    with console.progress_bar(args.quiet, total=dataset.total) as progress:
        counts = conversion.run(dataset.class_names, Parallelism(args.jobs, args.scheduler), progress)
    if not args.quiet:
        paths = list(counts)
        files = Place(paths[0]) if len(paths) == 1 else f"{len(paths)} files, {Place(paths[0])} to {Place(paths[-1])}"
        skipped = f"; skipped {counted(conversion.skipped, 'bad item')}" if conversion.skipped else ""
        print(f"Wrote {counted(sum(counts.values()), 'record')} to {files}{skipped}.")
        for line in relabelling.outcome.lines() if relabelling else ():
            print(line)
    return 0


def _relabelling(args: argparse.Namespace) -> Relabelling | None:
    if args.relabel is not None:
        return Relabelling(args.relabel, args.label_column, args.keep_unlisted)
    if args.keep_unlisted:
        raise UsageError("--keep-unlisted is about the lines of a list. Pass that with --relabel.")
    return None


def _shards(text: str) -> int | str:
    return text if text == "auto" else options.positive(text)


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d{0,4})[xX,]([1-9]\d{0,4})", text)
    if not match:
        raise argparse.ArgumentTypeError(f"expected height and width, such as 224x224; not {text!r}")
    return int(match[1]), int(match[2])


def _split(text: str) -> dict[str, float]:
    try:
        pairs = [part.split("=") for part in text.split(",")]
        shares = {name.strip(): float(share) for name, share in pairs}
    except ValueError:
        shares = {}
    if len(shares) != len(pairs):
        raise argparse.ArgumentTypeError(f"expected shares by name, such as train=0.9,test=0.1; not {text!r}")
    return shares
