"""The flags that several commands share."""

from __future__ import annotations

import argparse
import math
import re
from typing import Any, Sequence

from tf1pipe.errors import UsageError
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.paths import natural_key
from tf1pipe.files.sources import Source
from tf1pipe.schema.model import Schema
from tf1pipe.schema.overrides import NAMES, Overrides
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.positions import Positions

_TAKE_NEGATIVES = ("--range", "--shape", "--label-shape")


def parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Also takes ``--range -1,1``, which argparse reads as two flags, and file names on both sides of a flag."""
    joined: list[str] = []
    for word in argv:
        if joined and joined[-1] in _TAKE_NEGATIVES and re.match(r"-[\d.]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    args = parser.parse_args(joined) if "--" in joined else parser.parse_intermixed_args(joined)
    args.files = _undo_shell_order(args.files)
    return args


def add_files(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "files", nargs="+" if required else "*", metavar="FILES", help="files, folders, globs, name@N sets or URLs"
    )


def add_meaning(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what the records mean (inferred unless given)")
    group.add_argument("--schema", metavar="FILE.json", help="a schema saved by 'inspect --save-schema'")
    group.add_argument("--image-key", metavar="KEY", help="the key of the picture")
    group.add_argument("--label-key", metavar="KEY", help="the key of the label; '' for no label")
    group.add_argument("--shape", metavar="H,W,C", help="of raw pixels, as stored; sizes, keys, or one -1")
    group.add_argument("--dtype", help="of raw pixels, such as uint8 or float32")
    group.add_argument(
        "--layout",
        type=str.lower,
        choices=["hwc", "chw", "whc"],
        help="channels last, colour planes, or a SequenceExample's steps as columns",
    )
    group.add_argument("--bgr", action="store_true", help="the channels are stored blue first")
    group.add_argument("--label-dtype", metavar="DTYPE", help="of a label stored as raw bytes")
    group.add_argument("--label-shape", metavar="SHAPE", help="of an array-valued label")
    group.add_argument("--label-map", metavar="FILE", help="class names: a list, id:name lines, .pbtxt or JSON")


def add_selection(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("which records (all unless given; each flag may repeat)")
    numbers: dict[str, Any] = {"type": _positions, "action": "append", "metavar": "NUMBERS"}
    group.add_argument("--records", help="only these, counted from 1 over all files: 7,21-40,90-", **numbers)
    group.add_argument("--exclude-records", help="not these", **numbers)
    group.add_argument("--label", action="append", metavar="NAME", help="only those with this label or class name")


def add_limits(parser: argparse.ArgumentParser, pictures: bool = True) -> None:
    group = parser.add_argument_group("limits")
    parser.set_defaults(max_pixels=DEFAULT_LIMITS.pixels)
    settings: dict[str, Any] = {"type": positive, "metavar": "N", "help": "refuse more (default: %(default)s)"}
    group.add_argument("--max-record-bytes", default=DEFAULT_LIMITS.record_bytes, **settings)
    if pictures:
        group.add_argument("--max-pixels", default=DEFAULT_LIMITS.pixels, **settings)


def add_workers(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("scale")
    group.add_argument(
        "--jobs", type=positive, metavar="N", help="processes (default: the usable cores, where they pay)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster instead")


def add_range(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--range", type=value_range, metavar="LO,HI", help="the pixel values that are black and white")


def overrides_of(args: argparse.Namespace) -> Overrides:
    return Overrides(**{name: getattr(args, name) for name in NAMES})


def selection_of(args: argparse.Namespace) -> Selection:
    records = Positions.union(args.records) if args.records else None
    return Selection(records, Positions.union(args.exclude_records or ()), tuple(args.label or ()))


def named_files(args: argparse.Namespace) -> list[str]:
    """The inputs that flags name."""
    return [path for path in (args.schema, args.label_map) if path]


def input_files(args: argparse.Namespace, sources: Sequence[Source], schema: Schema) -> list[str]:
    """Every file that a command reads, for the check that no output replaces one."""
    from tf1pipe.writing.class_file import class_files_of  # a command that writes nothing need not load this

    records = [half.path for source in sources for half in (source, source.labels) if half]
    return [*records, *class_files_of(records, schema), *named_files(args)]


def limits_of(args: argparse.Namespace) -> Limits:
    return Limits(args.max_record_bytes, args.max_pixels)


def positive(text: str) -> int:
    return _at_least(1, text)


def whole(text: str) -> int:
    return _at_least(0, text)


def value_range(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        low = high = 0
    if not (low < high and math.isfinite(high - low)):
        raise argparse.ArgumentTypeError(f"expected two numbers, the lower first, such as -1,1; not {text!r}")
    return low, high


def _positions(text: str) -> Positions:
    try:
        return Positions.parse(text)
    except UsageError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _at_least(least: int, text: str) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least {least}, not {text!r}")
    return int(text)


def _undo_shell_order(names: Sequence[str]) -> list[str]:
    """A shell expands ``part-*`` to 1, 10, 2. Three or more such names get the order that the quoted glob would."""
    alike = len({re.sub(r"\d+", "0", name) for name in names}) == 1
    by_shell = list(names) in (sorted(names), sorted(names, key=lambda name: re.sub(r"[\W_]", "", name)))
    return sorted(names, key=natural_key) if len(names) >= 3 and alike and by_shell else list(names)
