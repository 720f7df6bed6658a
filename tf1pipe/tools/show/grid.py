"""Tiles side by side in one picture."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import lru_cache
from typing import Mapping, NamedTuple, Sequence

from PIL import Image, ImageDraw, ImageFont

from tf1pipe.errors import printable
from tf1pipe.files.paths import natural_key
from tf1pipe.formats.pictures.encoding import to_pillow
from tf1pipe.tools.show.colours import FAULT, NO_CLASS, Colour, ink_on
from tf1pipe.tools.show.marks import CROWD, Box
from tf1pipe.tools.show.tiles import Tile, mask_layer

_GAP, _LINE, _TAG = 8, 16, 14
_SMALLEST_SIDE = 128
_WIDTH = 1600  # of a line of text
_ONE_ROW = 3  # tiles
_CAPTION_LINES = 3
_DASH = 6
_NEAREST = 0


def draw_grid(tiles: Sequence[Tile], caption_width: int = 0) -> Image.Image:
    """The tiles, and below them the classes of their boxes and masks."""
    pictures = [draw_tile(tile, _SMALLEST_SIDE) for tile in tiles]
    width = max(caption_width, _SMALLEST_SIDE, *(picture.width for picture in pictures))
    texts = [_texts_under(tile, width) for tile in tiles]
    height = max(picture.height + len(lines) * _LINE for picture, lines in zip(pictures, texts))
    columns = _columns(len(tiles), width + _GAP, height + _GAP)
    rows = math.ceil(len(tiles) / columns)
    sheet = Image.new("RGB", (columns * (width + _GAP) + _GAP, rows * (height + _GAP) + _GAP), "white")
    pen = ImageDraw.Draw(sheet)
    for at, (picture, lines) in enumerate(zip(pictures, texts)):
        left, top = _GAP + at % columns * (width + _GAP), _GAP + at // columns * (height + _GAP)
        sheet.paste(picture, (left, top))
        for line, (text, colour) in enumerate(lines):
            pen.text((left, top + picture.height + 2 + line * _LINE), _fitted(text, width), colour, _font())
    outlined = {
        name: tile.colours[name]
        for tile in tiles
        for name in [*tile.mask_names, *(box.name for box in tile.boxes)]
        if name
    }
    return stacked([sheet, _draw_legend(outlined, sheet.width)]) if outlined else sheet


def _texts_under(tile: Tile, width: int) -> list[tuple[str, str]]:
    """Lines, each with its colour."""
    lines = [(line, "black") for line in _wrapped(f"{tile.title}  {tile.caption}", width)]
    if tile.note:
        lines += [(line, "dimgray") for line in _wrapped(tile.note, width)]
    lines += [(f"! {trouble.value}", "firebrick") for trouble in dict.fromkeys(one.trouble for one in tile.faults)]
    return lines


def _wrapped(text: str, width: int) -> list[str]:
    """Broken after commas. The last line holds all the rest."""
    first, *parts = text.split(", ")
    lines = [first]
    for part in parts:
        lines[-1] += ","
        if len(lines) < _CAPTION_LINES and _length(f"{lines[-1]} {part},") > width:
            lines.append(part)
        else:
            lines[-1] += f" {part}"
    return lines


def _columns(count: int, width: int, height: int) -> int:
    """As many as make the grid nearest to a square. A full last row looks better, if it can be had nearby."""

    def ugliness(columns: int) -> float:
        aspect = columns * width / (math.ceil(count / columns) * height)
        return abs(math.log(aspect)) + (0.15 if count % columns else 0)

    return count if count <= _ONE_ROW else min(range(count, 0, -1), key=ugliness)


def _draw_legend(colours: Mapping[str, Colour], width: int) -> Image.Image:
    entries, left, top = [], _GAP, 0
    for name in sorted(colours, key=natural_key):
        text = _fitted(name, width - 2 * _GAP - _LINE)
        length = _LINE + math.ceil(_length(text))
        if left > _GAP and left + length > width - _GAP:
            left, top = _GAP, top + _LINE
        entries.append((left, top, text, colours[name]))
        left += length + 2 * _GAP
    sheet = Image.new("RGB", (width, top + _LINE + _GAP), "white")
    pen = ImageDraw.Draw(sheet)
    for left, top, text, colour in entries:
        pen.rectangle((left, top + 1, left + 11, top + 12), fill=colour)
        pen.text((left + _LINE, top), text, "black", _font())
    return sheet


def draw_lines(lines: Sequence[str], colour: str = "black") -> Image.Image:
    """Text to stand above or below a grid."""
    fitted = [_fitted(line, _WIDTH) for line in lines]
    width = math.ceil(max(_length(line) for line in fitted))
    sheet = Image.new("RGB", (width + 2 * _GAP, len(lines) * _LINE + _GAP), "white")
    for at, line in enumerate(fitted):
        ImageDraw.Draw(sheet).text((_GAP, _GAP + at * _LINE), line, colour, _font())
    return sheet


def stacked(parts: Sequence[Image.Image]) -> Image.Image:
    size = max(part.width for part in parts), sum(part.height for part in parts)
    whole, top = Image.new("RGB", size, "white"), 0
    for part in parts:
        whole.paste(part, (0, top))
        top += part.height
    return whole


def draw_tile(tile: Tile, least_side: int) -> Image.Image:
    """The picture with its masks and boxes. A small one is enlarged by a whole factor, so that it stays sharp."""
    picture = to_pillow(tile.pixels)
    if tile.regions:
        layer = to_pillow(mask_layer(tile.regions, tile.colours))
        picture = Image.alpha_composite(picture.convert("RGBA"), layer).convert("RGB")
    factor = math.ceil(least_side / max(picture.size))
    picture = picture.resize((picture.width * factor, picture.height * factor), _NEAREST)
    if tile.boxes:
        picture = picture.convert("RGB")
        _draw_boxes(picture, tile.boxes, tile.colours)
    return picture


class _Rectangle(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def overlaps(self, other: _Rectangle) -> bool:
        shares_columns = self.left <= other.right and other.left <= self.right
        return shares_columns and self.top <= other.bottom and other.top <= self.bottom


def _draw_boxes(picture: Image.Image, boxes: Sequence[Box], colours: Mapping[str, Colour]) -> None:
    pen, scale = ImageDraw.Draw(picture), [side - 1 for side in picture.size] * 2
    tags, warnings, tagged = [], [], set()
    for box in boxes:
        sides = (box.left, box.top, box.right, box.bottom)
        outline = _Rectangle(*(round(side * pixels) for side, pixels in zip(sides, scale)))
        colour = colours[box.name] if box.name else NO_CLASS
        pen.rectangle(outline, outline=NO_CLASS if box.is_faulty else colour, width=2)
        if box.is_faulty:
            _draw_dashes(pen, *outline)
            warnings.append((outline, f"! {box.name}", FAULT))
        # In a crowd, a tag on every box would hide the picture. One on the first of each class names its colour.
        elif box.name and (len(boxes) <= CROWD or box.name not in tagged):
            tagged.add(box.name)
            tags.append((outline, box.name, colour))
    taken: list[_Rectangle] = []
    for outline, name, colour in [*tags, *warnings]:
        text = _fitted(name, picture.width - 4)
        taken.append(_place_for_tag(outline, math.ceil(_length(text)) + 3, picture.size, taken))
        pen.rectangle(taken[-1], fill=colour)
        pen.text((taken[-1].left + 2, taken[-1].top), text, ink_on(colour), _font())


def _place_for_tag(box: _Rectangle, length: int, size: tuple[int, int], taken: Sequence[_Rectangle]) -> _Rectangle:
    """Above the box, or else where along it the fewest other tags are."""
    places = []
    for top in (box.top - _TAG, box.bottom, box.top, box.bottom - _TAG):
        for left in (box.left, box.right - length):
            x, y = max(min(left, size[0] - 1 - length), 0), max(min(top, size[1] - 1 - _TAG), 0)
            places.append(_Rectangle(x, y, x + length, y + _TAG))
    return min(places, key=lambda place: sum(map(place.overlaps, taken)))


def _draw_dashes(pen: ImageDraw.ImageDraw, left: int, top: int, right: int, bottom: int) -> None:
    for x in range(left, right + 1, 2 * _DASH):
        for y in (top, bottom - 1):
            pen.rectangle((x, y, min(x + _DASH, right), y + 1), fill=FAULT)
    for y in range(top, bottom + 1, 2 * _DASH):
        for x in (left, right - 1):
            pen.rectangle((x, y, x + 1, min(y + _DASH, bottom)), fill=FAULT)


def _fitted(text: str, width: float) -> str:
    text = _drawable(text)
    if _length(text) <= width:
        return text
    fits, too_long = 0, len(text)
    while too_long - fits > 1:
        middle = (fits + too_long) // 2
        if _length(text[:middle] + "...") <= width:
            fits = middle
        else:
            too_long = middle
    return text[:fits] + "..."


def _drawable(text: str) -> str:
    text = printable(text[:_WIDTH])
    if isinstance(_font(), ImageFont.FreeTypeFont):
        return text
    return text.encode("latin-1", "backslashreplace").decode("latin-1")


def _length(text: str) -> float:
    return ImageDraw.Draw(Image.new("RGB", (1, 1))).textlength(_drawable(text), _font())


@lru_cache(maxsize=None)
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in ("DejaVuSans.ttf", "Arial.ttf", "arial.ttf"):
        with suppress(OSError, ImportError):
            return ImageFont.truetype(name, 12)
    return ImageFont.load_default()
