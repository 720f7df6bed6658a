"""``tf1pipe cat``."""

from __future__ import annotations

import argparse
import itertools
import json

from tf1pipe.cli import options
from tf1pipe.cli.streams import reader_has_gone
from tf1pipe.errors import DataError
from tf1pipe.files.paths import resolve
from tf1pipe.formats.example.features import parse_example
from tf1pipe.formats.example.json_values import to_json
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.infer.inference import infer
from tf1pipe.schema.model import Schema
from tf1pipe.tools.selection.checking import check_selection
from tf1pipe.tools.selection.reading import read_stored

parse = options.parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    parser.add_argument("--limit", type=options.whole, metavar="N", help="stop after N of the chosen records")
    options.add_selection(parser)
    options.add_meaning(parser)
    options.add_limits(parser, pictures=False)


def run(args: argparse.Namespace) -> int:
    sources, limits, selection = resolve(args.files), options.limits_of(args), options.selection_of(args)
    schema = infer(sources, options.overrides_of(args), limits).schema if selection.labels else Schema()
    decoder = Decoder(schema, limits)
    check_selection(selection, sources, decoder)
    for record in itertools.islice(read_stored(selection, decoder, sources), args.limit):
        if record.fault:
            raise record.fault.at(record.place, f"Pass --exclude-records {record.position + 1} to go past it.")
        try:
            example = parse_example(record.payload)
        except DataError as error:
            raise error.at(record.place, "'tf1pipe inspect' describes the file.") from None
        features = {key: to_json(values) for key, values in example.features.items()}
        lists = {key: [to_json(step) for step in steps] for key, steps in example.lists.items()}
        line = {"context": features, "feature_lists": lists} if example.is_sequence else features
        print(json.dumps(line, sort_keys=True))
        if reader_has_gone():
            break
    return 0
