"""Tiles as figures of a web page. The picture, its masks and its boxes are separate layers."""

from __future__ import annotations

import base64
import io
import json
import math
import statistics
from collections import Counter
from typing import Iterable

import numpy as np

from tf1pipe.formats.pictures.encoding import encode_jpeg, encode_png, to_pillow
from tf1pipe.tools.show.colours import Colour, ink_on
from tf1pipe.tools.show.marks import CROWD, Box
from tf1pipe.tools.show.markup import text
from tf1pipe.tools.show.tiles import Tile, mask_layer

_EXACT_PIXELS = 96 * 96  # smaller pictures stay PNG, for the browser to enlarge
_FINE_PIXELS = 256 * 256  # larger ones are compressed more, since no pixel of theirs is seen large
_PHOTO_QUALITY = 80
_SMALL_CELL, _CELL, _LARGE_CELL = 112, 176, 224  # CSS pixels
_SIDE_OF_1000, _SIDES = 640, (400, 1600)


def page_side(records: int) -> int:
    """The longest side of a picture on a page. The fewer they are, the more an enlarged one shows."""
    least, most = _SIDES
    return min(max(round(_SIDE_OF_1000 * math.sqrt(1000 / max(records, 1))), least), most)


def picture_url(pixels: np.ndarray) -> str:
    area = pixels.shape[0] * pixels.shape[1]
    if area <= _EXACT_PIXELS:
        return _url("png", encode_png(pixels))
    if area <= _FINE_PIXELS:
        return _url("jpeg", encode_jpeg(pixels))
    file = io.BytesIO()
    to_pillow(pixels).save(file, "JPEG", quality=_PHOTO_QUALITY)
    return _url("jpeg", file.getvalue())


def _url(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


class OnPage:
    """A class that some figure has."""

    def __init__(self, style: str, colour: Colour) -> None:
        self.style, self.colour = style, colour  # the style's name stands for the class in the page's script too
        self.records = 0

    @property
    def rule(self) -> str:
        return f".{self.style}{{--colour:#{bytes(self.colour).hex()};--ink:{ink_on(self.colour)}}}"


class Figures:
    """Takes finished tiles one at a time, and keeps only their markup."""

    def __init__(self, tiles: Iterable[Tile]) -> None:
        self.markup: list[str] = []
        self._shapes: list[tuple[int, int]] = []
        self.classes: dict[str, OnPage] = {}
        self.troubles: Counter[str] = Counter()  # how many figures have each
        self.has_boxes = self.has_masks = False
        for tile in tiles:
            self._add(tile)

    @property
    def rule(self) -> str:
        """Cells with the shape of the usual picture. Small pictures get small ones, and boxes need room."""
        shape = min(max(statistics.median(width / height for height, width in self._shapes), 0.6), 4)
        are_small = statistics.median(height * width for height, width in self._shapes) <= _EXACT_PIXELS
        side = _SMALL_CELL if are_small else _CELL
        if self.has_boxes or self.has_masks:
            side = _LARGE_CELL
        return f"main{{--shape:{shape:.3f};--column:{side * max(shape, 1) ** 0.35:.0f}px}}"

    def _add(self, tile: Tile) -> None:
        self._shapes.append((tile.pixels.shape[0], tile.pixels.shape[1]))
        for name, colour in tile.colours.items():
            self.classes.setdefault(name, OnPage(f"c{len(self.classes)}", colour)).records += 1
        troubles = list(dict.fromkeys(fault.trouble.name for fault in tile.faults))
        self.troubles.update(troubles)
        self.has_boxes |= bool(tile.boxes)
        self.has_masks |= tile.regions is not None
        has = [*(self.classes[name].style for name in tile.colours), *troubles, *(["FAULT"] if troubles else [])]
        faults = "".join(f"<li>{text(fault.sentence)}</li>" for fault in tile.faults)
        self.markup.append(
            f'<figure data-has="{" ".join(has)}">{self._picture(tile)}{self._caption(tile)}'
            + (f'<ul class="faults">{faults}</ul>' if faults else "")
            + f"{_features(tile)}</figure>"
        )

    def _picture(self, tile: Tile) -> str:
        height, width = tile.pixels.shape[:2]
        style = "sharp" if height * width <= _FINE_PIXELS else "smooth"
        layers = [f'<img alt="" class="{style}" loading="lazy" src="{picture_url(tile.pixels)}">']
        if tile.regions:
            url = _url("png", encode_png(mask_layer(tile.regions, tile.colours)))
            layers.append(f'<img alt="" class="mask {style}" loading="lazy" src="{url}">')
        layers += map(self._box, tile.boxes)
        crowd = " crowd" if len(tile.boxes) > CROWD else ""
        stage = f'<span class="stage{crowd}" style="--aspect:{width / height:.5f}">{"".join(layers)}</span>'
        return f'<button class="picture" aria-label="Enlarge {text(tile.title)}">{stage}</button>'

    def _box(self, box: Box) -> str:
        styles = ["box", self.classes[box.name].style if box.name else "classless"]
        if box.is_faulty:
            styles.append("faulty")
        place = f"--x:{box.left:.4f};--y:{box.top:.4f};--w:{box.right - box.left:.4f};--h:{box.bottom - box.top:.4f}"
        tag = f'<span class="name">{text(box.name)}</span>' if box.name or box.is_faulty else ""
        return f'<span class="{" ".join(styles)}" style="{place}">{tag}</span>'

    def _caption(self, tile: Tile) -> str:
        masks = [(name, name) for name in dict.fromkeys(tile.mask_names) if name not in tile.names]
        named = masks if tile.is_sequence else [*tile.caption_parts, *masks]
        parts = [text(tile.caption) if tile.is_sequence else tile.caption_start]
        for at, (name, words) in enumerate(named, 1):
            comma = "," if at < len(named) else ""
            parts.append(f'<span class="swatch {self.classes[name].style}">{text(words)}{comma}</span>')
        words = f"<b>{text(tile.title)} </b>{' '.join(parts)} <small>{text(tile.note)}</small>"
        return f"<figcaption>{words}</figcaption>"


def _features(tile: Tile) -> str:
    lines = [tile.facts["place"]]
    if "size" in tile.facts:
        stored, drawn = tile.facts["size"], tile.pixels.shape[:2]
        shrunk = "" if stored == drawn else ", here shrunk to {} x {}".format(*drawn)
        lines.append("{} high and {} wide".format(*stored) + shrunk)
    about = "".join(f"<div>{text(line)}</div>" for line in lines)
    rows = ""
    for key, value in tile.facts["features"].items():
        words = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        rows += f"<dt>{text(key)}</dt><dd>{text(words)}</dd>"
    return f"<details><summary>Features</summary>{about}<dl>{rows}</dl></details>"
