"""Tiles as figures of a web page. The picture, its masks and its boxes are separate layers."""

from __future__ import annotations

import base64
import html
import io
import json
import math
from collections import Counter
from typing import Iterable

import numpy as np

from tf1pipe.errors import printable
from tf1pipe.formats.pictures.encoding import encode_jpeg, encode_png, to_pillow
from tf1pipe.tools.show.colours import Colour, ink_on
from tf1pipe.tools.show.marks import CROWD, Box
from tf1pipe.tools.show.tiles import Tile, mask_layer

_EXACT_PIXELS = 96 * 96  # smaller pictures stay PNG, for the browser to enlarge
_FINE_PIXELS = 256 * 256  # larger ones are compressed more, since no pixel of theirs is seen large
_PHOTO_QUALITY = 80
_SIDE_OF_1000, _SIDES = 640, (400, 1600)


def page_side(records: int) -> int:
    """The longest side of a picture on a page. The fewer they are, the more an enlarged one shows."""
    least, most = _SIDES
    return min(max(round(_SIDE_OF_1000 * math.sqrt(1000 / max(records, 1))), least), most)


def text(words: str) -> str:
    """Anything that comes from the user's files goes through here."""
    return html.escape(printable(words))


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
        self.classes: dict[str, OnPage] = {}
        self.troubles: Counter[str] = Counter()  # how many figures have each
        self.has_boxes = self.has_masks = False
        for tile in tiles:
            self._add(tile)

    def _add(self, tile: Tile) -> None:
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
        if box.top < 0.08:
            styles.append("high")
        if box.left > 0.7:
            styles.append("right")
        sides = f"{box.top:.2%} {1 - box.right:.2%} {1 - box.bottom:.2%} {box.left:.2%}"
        words = f"! {box.name}" if box.is_faulty else box.name
        tag = f'<span class="name">{text(words)}</span>' if words else ""
        return f'<span class="{" ".join(styles)}" style="inset:{sides}">{tag}</span>'

    def _caption(self, tile: Tile) -> str:
        masks = [(name, name) for name in dict.fromkeys(tile.mask_names) if name not in tile.names]
        named = [*tile.caption_parts, *masks]
        parts = [
            f'<span class="swatch {self.classes[name].style}">{text(words)}{"," if at < len(named) else ""}</span>'
            for at, (name, words) in enumerate(named, 1)
        ]
        words = f"<b>{text(tile.title)} </b>{tile.caption_start}{' '.join(parts)} <small>{text(tile.note)}</small>"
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
