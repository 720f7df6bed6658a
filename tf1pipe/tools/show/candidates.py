"""The possible readings of a picture, side by side."""

from __future__ import annotations

from contextlib import suppress

from tf1pipe.errors import DataError
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.numpy_ops import read_values
from tf1pipe.schema.infer.inference import Inference
from tf1pipe.schema.infer.sampling import is_blank
from tf1pipe.schema.infer.wording import flags_for
from tf1pipe.schema.model import Field
from tf1pipe.tools.show.tiles import TILE_PIXELS, Tile, finish, shrunk

CAPTION_WIDTH = 330


def candidate_fields(inference: Inference) -> list[Field]:
    """The one reading, where there is no doubt."""
    unsettled = inference.unsettled
    if unsettled and unsettled.fields:
        return unsettled.fields
    image = inference.with_image().image
    return [image] if image else []


def candidate_tiles(inference: Inference) -> list[Tile]:
    tiles = [_tile(inference, field, number) for number, field in enumerate(candidate_fields(inference), 1)]
    drawn = [tile for tile in tiles if tile]
    if not drawn:
        raise DataError("no sampled record fits any reading.", "Pass --shape and --dtype.", inference.sample.place)
    return [finish([tile], None)[0] for tile in drawn]  # each in its own range


def _tile(inference: Inference, field: Field, number: int) -> Tile | None:
    sample = inference.sample
    telling = [example for example, value in sample.values(field.key) if not is_blank(value)]
    for example in telling + sample.examples:
        with suppress(DataError, IndexError):
            pixels = Decoder(inference.schema).pixels(field, read_values(field, example)[0])
            flags = flags_for(field)
            facts = {"place": flags, "features": {}}
            return Tile(
                f"Candidate {number}", [], shrunk(pixels, TILE_PIXELS), note=flags[flags.find(" --") + 1 :], facts=facts
            )
    return None
