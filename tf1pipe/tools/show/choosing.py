"""One pass over the files, which keeps the records to draw and accounts for all the others."""

from __future__ import annotations

import math
import random
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from typing import Callable, Iterator, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place
from tf1pipe.files.sources import Source
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.readers.base import BadRecords, all_bad
from tf1pipe.readers.record import Record
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.spans import Span, check_chunk, spot_check
from tf1pipe.schema.infer.class_names import label_maps_of
from tf1pipe.schema.infer.sampling import Sample
from tf1pipe.schema.order import check_count
from tf1pipe.schema.overrides import Overrides
from tf1pipe.tools.box_warnings import BoxCheck
from tf1pipe.tools.selection.checking import check_selection
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.positions import NO_END
from tf1pipe.tools.selection.reading import chosen_rows, numbered_chunks
from tf1pipe.tools.show.census import Census
from tf1pipe.tools.show.mask_census import MaskCensus
from tf1pipe.tools.show.tiles import Tile, tile_of

GRID_RECORDS, PAGE_RECORDS = 64, 1000

_SHELF_MEMORY = 32 << 20  # bytes; more goes to a temporary file
_LEAST_COST = 4096  # A small record takes as long to count as this many bytes of a large one.


class Counting(Enum):
    """How many bytes are still read once the records to draw are found."""

    NONE = 0
    QUICK = 32 << 20
    ALL = math.inf


class Choice(NamedTuple):
    selection: Selection
    sample: int | None
    seed: int
    limit: int | None
    usual_limit: int
    counting: Counting
    skip_bad: bool = False
    counts_masks: bool = False

    @property
    def most(self) -> int:
        return self.limit or self.sample or self.usual_limit


@dataclass
class Tally:
    """What became of the records that were read."""

    read: int = 0
    by_number: int = 0
    by_label: int = 0
    matching: int = 0  # of these, the sample and the limit leave some to draw
    bad: int = 0
    first_bad: DataError | None = None
    is_complete: bool = False
    damage: DataError | None = None  # that ended the count

    def add_bad(self, error: DataError) -> None:
        self.bad += 1
        self.first_bad = self.first_bad or error


class _Kept(NamedTuple):
    number: int
    place: Place
    start: int  # on the shelf
    size: int


class Chosen:
    """The records to draw. They wait on a shelf, undecoded, until it is known how many they are and what is usual."""

    def __init__(
        self, sources: Sequence[Source], decoder: Decoder, sample: Sample, given: Overrides, choice: Choice
    ) -> None:
        check_count("sample", choice.sample)
        check_count("limit", choice.limit)
        self.choice, self.tally = choice, Tally()
        self._sources, self._decoder = sources, decoder
        self._counter = _without_label_pictures(decoder)
        maps = label_maps_of(sources, decoder.schema, given) if decoder.schema.label_text else {}
        self.census = Census(self._counter, BoxCheck.of(decoder, sample), maps)
        self.masks = MaskCensus(decoder)
        self._bad = BadRecords(choice.skip_bad, "--skip-bad")
        self._generator = random.Random(choice.seed)
        self._kept: list[_Kept] = []

    def __enter__(self) -> Chosen:
        self._shelf = tempfile.SpooledTemporaryFile(_SHELF_MEMORY)
        return self

    def __exit__(self, *exception: object) -> None:
        self._shelf.close()

    def __len__(self) -> int:
        return min(len(self._kept), self.choice.most)

    def numbers(self) -> set[int]:
        return {kept.number for kept in self._in_order()}

    def read(self, progress: Callable[[int, Place], None] = lambda records, place: None) -> None:
        """Damage is an error while records are still sought. After that it only ends the count."""
        check_selection(self.choice.selection, self._sources, self._decoder, lenient=True)
        room = self.choice.counting.value
        try:
            for _, number, chunk in numbered_chunks(self._sources, self._decoder.limits, NO_END):
                if self._has_all:
                    room -= int(np.maximum(chunk.lengths, _LEAST_COST).sum())
                self._add_chunk(chunk, number)
                progress(self.tally.read, chunk.place(chunk.size - 1))
                if self._has_all and room <= 0:
                    return
        except DataError as error:
            if not self._has_all:
                raise
            self.tally.damage = error
        else:
            self.tally.is_complete = True

    def tiles(self, side: int) -> Iterator[Tile]:
        """In file order, each decoded only when it is asked for."""
        standard, has_drawn = self.census.standard(), False
        for kept in self._in_order():
            try:
                tile = tile_of(self._record(kept), side, standard)
            except DataError as error:
                self._bad(error.at(kept.place))
                self.tally.add_bad(error.at(kept.place))
                continue
            has_drawn = True
            yield tile
        if not has_drawn:
            raise all_bad(self._sources[0])

    def wide_pictures(self, side: int) -> Iterator[np.ndarray]:
        """Those that are not 8-bit, for a caller that needs their range before it takes the tiles."""
        standard = self.census.standard()
        for kept in self._in_order():
            with suppress(DataError):  # reported with the tiles
                record = self._record(kept)
                if record.image.dtype != "uint8":
                    yield tile_of(record, side, standard).pixels

    @property
    def _is_full(self) -> bool:
        return not self.choice.sample and len(self._kept) >= self.choice.most

    @property
    def _has_all(self) -> bool:
        return self._is_full or self.tally.read >= self.choice.selection.stop

    def _add_chunk(self, chunk: Chunk, number: int) -> None:
        numbered = self.choice.selection.by_position(number, chunk.size)
        if numbered.any() or self.choice.counting is Counting.ALL:
            self._sort_out(chunk, number, numbered)
        else:
            self.tally.by_number += chunk.size
        self.tally.read += chunk.size

    def _sort_out(self, chunk: Chunk, number: int, numbered: np.ndarray) -> None:
        wanted = chosen_rows(self.choice.selection, self._decoder, chunk, number)
        if self._counter is not self._decoder:
            spot_check(self._decoder, chunk)
        row = 0
        for span in check_chunk(self._counter, chunk, number):
            if isinstance(span, DataError):
                if wanted[row] and not self._is_full:
                    self._bad(span)
                self.tally.add_bad(span)
                row += 1
                continue
            rows, row = slice(row, row + span.size), row + span.size
            self.census.add(span)
            if self.choice.counts_masks:
                self.masks.add(span)
            self.tally.by_number += int((~numbered[rows]).sum())
            self.tally.by_label += int((numbered[rows] & ~wanted[rows]).sum())
            for at in np.flatnonzero(wanted[rows]).tolist():
                self._offer(span, at)

    def _offer(self, span: Span, at: int) -> None:
        """A sample is kept as a reservoir, in which every record has the same chance."""
        self.tally.matching += 1
        size = self.choice.sample or self.choice.most
        if len(self._kept) < size:
            self._kept.append(self._shelve(span, at))
        elif self.choice.sample:
            slot = self._generator.randrange(self.tally.matching)
            if slot < size:
                self._kept[slot] = self._shelve(span, at)

    def _shelve(self, span: Span, at: int) -> _Kept:
        (payload,) = span.chunk.cut(at, at + 1).payloads()
        start = self._shelf.tell()
        self._shelf.write(payload)
        return _Kept(span.number + at, span.chunk.place(at), start, len(payload))

    def _in_order(self) -> list[_Kept]:
        return sorted(self._kept)[: self.choice.most]

    def _record(self, kept: _Kept) -> Record:
        self._shelf.seek(kept.start)
        example, images, label = self._decoder.check(self._shelf.read(kept.size))
        return Record(images[0], label, kept.place, kept.number, 0, example, self._decoder)


def _without_label_pictures(decoder: Decoder) -> Decoder:
    """A label that is an encoded picture is counted as a mask if at all, and checking it would decode it."""
    label = decoder.schema.label
    return decoder._replace(schema=replace(decoder.schema, label=None)) if label and label.is_picture else decoder
