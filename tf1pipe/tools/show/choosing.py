"""Which records to draw."""

from __future__ import annotations

import itertools
import random
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place, UsageError
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.sources import Source
from tf1pipe.readers import flow
from tf1pipe.readers.base import BadRecords, read_items
from tf1pipe.readers.engines import Engine
from tf1pipe.readers.record import Record
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.model import Schema
from tf1pipe.schema.order import Order, check_count
from tf1pipe.tools.show.tiles import Tile, tile_of

GRID_RECORDS, PAGE_RECORDS = 64, 1000


class Choice(NamedTuple):
    positions: Sequence[int] | None = None  # from 0, over the whole input
    labels: Sequence[str] | None = None  # values or names
    sample: int | None = None
    seed: int = 0
    limit: int | None = None
    skip_bad: bool = False
    limits: Limits = DEFAULT_LIMITS


def choose(sources: Sequence[Source], schema: Schema, choice: Choice, most: int, side: int) -> list[Tile]:
    """The chosen records in file order. Only those are decoded, and each is shrunk to ``side`` at once."""
    check_count("sample", choice.sample)
    check_count("limit", choice.limit)
    bad = BadRecords(choice.skip_bad, "--skip-bad")
    records = _matching(sources, Decoder(schema, choice.limits, keeps_encoded=True), choice, bad)
    if choice.sample:
        records = _reservoir(records, choice.sample, random.Random(choice.seed))
    tiles = []
    for record in itertools.islice(records, choice.limit or choice.sample or most):
        try:
            tiles.append(tile_of(record, side))
        except DataError as error:
            bad(error.at(record._place))
    if not tiles:
        remedy = "'tf1pipe inspect' shows how many records there are, and their labels."
        raise DataError("no record matches the choice.", remedy, Place(sources[0].path))
    return tiles


def _matching(sources: Sequence[Source], decoder: Decoder, choice: Choice, bad: BadRecords) -> Iterator[Record]:
    wanted = choice.positions
    if wanted is not None and not isinstance(wanted, range):
        wanted = sorted(set(wanted))
    if wanted is not None and (not wanted or wanted[0] < 0 or wanted[0] > wanted[-1]):
        raise UsageError(f"records must be rising positions from 0, such as range(10, 20), not {choice.positions!r}.")
    items = read_items(Engine(decoder), sources, Order(), choice.skip_bad, start=wanted[0] if wanted else 0)
    for record in flow.without_bad(items, bad):
        if (wanted is None or record._number in wanted) and (choice.labels is None or _has(record, choice.labels)):
            yield record
        if wanted is not None and record._number >= wanted[-1]:
            return


def _has(record: Record, labels: Sequence[str]) -> bool:
    names = record.label_names
    return bool(names) and bool(set(labels) & {*names, *map(str, np.ravel(record.label))})


def _reservoir(records: Iterator[Record], size: int, generator: random.Random) -> Iterator[Record]:
    kept = list(itertools.islice(records, size))
    for seen, record in enumerate(records, size + 1):
        at = generator.randrange(seen)
        if at < size:
            kept[at] = record
    return iter(sorted(kept, key=lambda record: record._number))
