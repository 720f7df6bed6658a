"""Records as a picture or a web page."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Sequence

import numpy as np

from tf1pipe.errors import UsageError
from tf1pipe.files.paths import resolve
from tf1pipe.formats.pictures.value_ranges import is_one_picture
from tf1pipe.readers.record import Batch, Record
from tf1pipe.schema.infer.inference import infer
from tf1pipe.schema.overrides import Overrides
from tf1pipe.tools.show.choosing import GRID_RECORDS, Choice, choose
from tf1pipe.tools.show.grid import draw_grid
from tf1pipe.tools.show.tiles import TILE_PIXELS, Tile, finish, shrunk, tile_of

if TYPE_CHECKING:
    from PIL.Image import Image


def show(
    source: Any,
    labels: Any = None,
    *,
    records: int | Sequence[int] | None = None,
    label: Any = None,
    sample: int | None = None,
    seed: int = 0,
    limit: int | None = None,
    value_range: tuple[float, float] | None = None,
    **overrides: Any,
) -> Image:
    """A grid as a Pillow image, which a notebook displays and ``plt.imshow`` accepts.

    ``source`` is files, a record or batch from a reader, or pictures as arrays (then with their ``labels``). From
    files, ``records`` (a range or list of positions, from 0), ``label`` and ``sample`` choose what to draw.
    """
    items = list(source) if isinstance(source, (list, tuple)) else [source]
    if items and all(isinstance(item, Record) for item in items):
        singles = [one for item in items for one in (item._split() if isinstance(item, Batch) else [item])]
        tiles = [tile_of(record, TILE_PIXELS) for record in singles[: limit or GRID_RECORDS]]
    elif items and all(isinstance(item, np.ndarray) and item.dtype.kind not in "US" for item in items):
        tiles = _from_arrays(source, labels, limit or GRID_RECORDS)
    else:
        sources = resolve(source)
        schema = infer(sources, Overrides.from_options(overrides)).with_image()
        wanted = None if label is None else [str(one) for one in np.ravel(label)]
        choice = Choice([records] if isinstance(records, int) else records, wanted, sample, seed, limit)
        tiles = choose(sources, schema, choice, GRID_RECORDS, TILE_PIXELS)
    return draw_grid(finish(tiles, value_range))


def _from_arrays(images: Any, labels: Any, limit: int) -> list[Tile]:
    if isinstance(images, np.ndarray) and is_one_picture(images.shape):
        images, labels = [images], None if labels is None else [labels]
    if labels is not None and len(labels) != len(images):
        raise UsageError(f"there are {len(images)} pictures but {len(labels)} labels. Pass one label for each.")
    names = [
        [] if labels is None else [str(one) for one in np.ravel(labels[at])[:8]]
        for at in range(min(len(images), limit))
    ]
    return [Tile(f"#{at + 1}", names[at], shrunk(images[at], TILE_PIXELS)) for at in range(len(names))]
