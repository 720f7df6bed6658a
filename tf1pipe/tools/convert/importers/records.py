"""Record files as a source. Their payloads pass through untouched unless a picture is to change."""

from __future__ import annotations

from functools import partial
from typing import Callable, Iterable, Iterator, Sequence

from tf1pipe.errors import DataError, counted, warn
from tf1pipe.files.limits import Limits
from tf1pipe.files.sources import Source
from tf1pipe.formats.reading import read_chunks
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.spans import spot_check
from tf1pipe.schema.infer.class_names import names_by_file
from tf1pipe.schema.infer.inference import infer
from tf1pipe.schema.overrides import Overrides
from tf1pipe.tools.convert.importers import Dataset, Item
from tf1pipe.tools.selection.checking import check_selection
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.reading import Stored, read_stored

Edit = Callable[[Sequence[Source], Decoder, Iterable[Stored]], Iterable[Stored]]


def record_dataset(
    sources: Sequence[Source], given: Overrides, limits: Limits, selection: Selection, edit: Edit | None = None
) -> Dataset:
    """``edit`` may change or leave out the chosen records on their way."""
    inference = infer(sources, given, limits)
    decoder = Decoder(inference.schema, limits)
    check_selection(selection, sources, decoder)
    records = read_stored(selection, decoder, sources, partial(_spot_checked, decoder))
    items = _items(edit(sources, decoder, records) if edit else records)
    paths = [half.path for source in sources for half in (source, source.labels) if half]
    size = sum(source.size for source in sources)
    what = f"records in {counted(len(sources), 'file')}"
    if names_by_file(inference.schema):
        warn("the files differ in their class names. Ids stay as stored, and names that no file disputes are kept.")
    is_whole = selection.takes_all and edit is None
    return Dataset(what, items, paths, size, inference.schema.class_names, None, inference, is_whole=is_whole)


def _items(records: Iterable[Stored]) -> Iterator[Item | DataError]:
    for record in records:
        yield record.fault or Item(record.place, {}, payload=record.payload)


def _spot_checked(decoder: Decoder, source: Source, limits: Limits) -> Iterator[Chunk]:
    for chunk in read_chunks(source, limits):
        spot_check(decoder, chunk)
        yield chunk
