"""Records as a picture or a web page."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Sequence

import numpy as np

from tf1pipe.errors import UsageError
from tf1pipe.files.paths import Files, resolve
from tf1pipe.formats.pictures.value_ranges import is_one_picture
from tf1pipe.readers.record import Batch, Record
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.infer.inference import infer
from tf1pipe.schema.overrides import Overrides
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.show.choosing import GRID_RECORDS, Choice, Chosen, Counting
from tf1pipe.tools.show.grid import draw_grid
from tf1pipe.tools.show.marks import Standard
from tf1pipe.tools.show.tiles import TILE_PIXELS, Tile, finish, shrunk, tile_of

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_LABELS = 100  # of one picture. That is more than fit under it, so the caption shows that it is cut.


def show(
    source: Any,
    labels: Any = None,
    *,
    records: int | Sequence[int] | None = None,
    exclude_records: int | Sequence[int] | None = None,
    label: Any = None,
    sample: int | None = None,
    seed: int = 0,
    limit: int | None = None,
    value_range: tuple[float, float] | None = None,
    **overrides: Any,
) -> Image:
    """A grid as a Pillow image, which a notebook displays and ``plt.imshow`` accepts.

    ``source`` is files, a record or batch from a reader, or pictures as arrays (then with their ``labels``). From
    files, ``records`` and ``exclude_records`` (a range or list of positions, from 0), ``label`` and ``sample`` choose
    what to draw.
    """
    items = list(source) if isinstance(source, (list, tuple)) else [source]
    if items and all(isinstance(item, Record) for item in items):
        singles = [one for item in items for one in (item._split() if isinstance(item, Batch) else [item])]
        standard = Standard.of(singles)
        tiles = [tile_of(record, TILE_PIXELS, standard) for record in singles[: limit or GRID_RECORDS]]
    elif items and all(isinstance(item, np.ndarray) and item.dtype.kind not in "US" for item in items):
        tiles = _from_arrays(source, labels, limit or GRID_RECORDS)
    else:
        selection = Selection.of(records, label, exclude_records)
        choice = Choice(selection, sample, seed, limit, GRID_RECORDS, Counting.NONE)
        tiles = _from_files(source, Overrides.from_options(overrides), choice)
    return draw_grid(finish(tiles, value_range))


def _from_files(files: Files, given: Overrides, choice: Choice) -> list[Tile]:
    sources = resolve(files)
    inference = infer(sources, given)
    with Chosen(sources, Decoder(inference.with_image()), inference.sample, given, choice) as chosen:
        chosen.read()
        return list(chosen.tiles(TILE_PIXELS))


def _from_arrays(images: Any, labels: Any, limit: int) -> list[Tile]:
    if isinstance(images, np.ndarray) and is_one_picture(images.shape):
        images, labels = [images], None if labels is None else [labels]
    if labels is not None and len(labels) != len(images):
        raise UsageError(f"there are {len(images)} pictures but {len(labels)} labels. Pass one label for each.")
    names = [
        [] if labels is None else [str(one) for one in np.ravel(labels[at])[:_MOST_LABELS]]
        for at in range(min(len(images), limit))
    ]
    return [Tile(f"#{at + 1}", names[at], shrunk(images[at], TILE_PIXELS)) for at in range(len(names))]
