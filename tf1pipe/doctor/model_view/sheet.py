"""The exhibits as one picture or one web page, and in words for the terminal."""

from __future__ import annotations

import html
import io
import os
from typing import NamedTuple

import numpy as np
from PIL.PngImagePlugin import PngInfo

from tf1pipe.doctor.examine import Examiner
from tf1pipe.doctor.history import History
from tf1pipe.doctor.model_view.exhibits import Exhibit, exhibits_of
from tf1pipe.errors import UsageError, counted, printable
from tf1pipe.files.outputs import PAGE, PICTURE, check_output
from tf1pipe.tools.show.figures import picture_url
from tf1pipe.tools.show.grid import draw_grid, draw_lines, draw_tile, stacked
from tf1pipe.tools.show.tiles import Tile
from tf1pipe.writing.staging import write_whole

_KINDS = {".png": PICTURE, ".html": PAGE}
_MOST_EXHIBITS = 16
_MAKER = "tf1pipe doctor --show"  # a PNG file states it before its pixels
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<style>
  :root { color-scheme: light dark; }
  body { font: 14px/1.4 system-ui, sans-serif; max-width: 1100px; margin: 20px auto; padding: 0 16px; }
  body { overflow-wrap: anywhere; }
  h1 { font-size: 20px; }
  h2 { font-size: 16px; margin-top: 28px; }
  h3 { font-size: 13px; font-weight: normal; opacity: .75; }
  li { font-family: ui-monospace, monospace; font-size: 13px; }
  div { display: grid; grid-template-columns: repeat(auto-fill, minmax(160px, 1fr)); gap: 12px; }
  figure { margin: 0; }
  img { width: 100%; height: 160px; object-fit: contain; image-rendering: pixelated; background: #8881; }
</style>
"""


class Sheet(NamedTuple):
    title: str
    exhibits: list[Exhibit]
    notes: list[str]

    def as_text(self) -> str:
        lines = [f"{self.title}:"] if self.exhibits else []
        for exhibit in self.exhibits:
            lines += [f"  {exhibit.title}", *(f"    {fact}" for fact in exhibit.facts)]
        return "\n".join([*lines, *self.notes])

    def as_file(self, path: str) -> bytes:
        return self._as_picture() if kind_of(path) == PICTURE else self._as_page().encode()

    def _as_picture(self) -> bytes:
        parts = [draw_lines([self.title, *self.notes])]
        for exhibit in self.exhibits:
            parts.append(draw_lines([exhibit.title, *(f"    {fact}" for fact in exhibit.facts)]))
            for strip in exhibit.strips:
                parts += [draw_lines([strip.title], "dimgray"), draw_grid(strip.tiles)]
        file, info = io.BytesIO(), PngInfo()
        info.add_text("Software", _MAKER)
        stacked(parts).save(file, "PNG", pnginfo=info)
        return file.getvalue()

    def _as_page(self) -> str:
        parts = [_element("title", self.title), _element("h1", self.title)]
        parts += [_element("p", note) for note in self.notes]
        for exhibit in self.exhibits:
            parts += [_element("h2", exhibit.title), "<ul>", *(_element("li", fact) for fact in exhibit.facts), "</ul>"]
            for strip in exhibit.strips:
                parts += [_element("h3", strip.title), "<div>", *map(_figure, strip.tiles), "</div>"]
        return _PAGE + "\n".join(parts) + "\n</html>\n"


def kind_of(path: str) -> str:
    """The kind of output that the name asks for."""
    ending = os.path.splitext(path)[1].lower()
    if ending not in _KINDS:
        raise UsageError(f"--show writes a .png or an .html file, and {printable(path)} is neither. Try inputs.png.")
    return _KINDS[ending]


def check_sheet_file(path: str) -> None:
    """A script may open a picture by any means, unseen, so only one that was drawn here is replaced."""
    if kind_of(path) != PICTURE or not os.path.isfile(path) or not os.path.getsize(path):
        return
    with open(path, "rb") as file:
        if _MAKER.encode() not in file.read(256):
            raise UsageError(
                f"--show {printable(path)} would overwrite a picture that the doctor did not draw. "
                "Write to another path."
            )


def write_sheet(path: str, examiner: Examiner) -> str:
    """Write the file, and return what to tell the user."""
    # Only now is it known which files the script reads, and a PNG may well be one of them.
    check_output(path, kind_of(path), [name.path for given in examiner.inputs.values() for name in given.names or ()])
    check_sheet_file(path)  # the script may have made a file of that name
    sheet = _sheet_of(examiner.history)
    write_whole(path, sheet.as_file(path))
    has_pictures = any(exhibit.strips for exhibit in sheet.exhibits)
    return f"{sheet.as_text()}\n{'The pictures are in' if has_pictures else 'This is also in'} {printable(path)}."


def _sheet_of(history: History) -> Sheet:
    exhibits = exhibits_of(history)
    notes = []
    if not history.steps:
        notes.append("No pictures to show: the script ran nothing in a session.")
    elif not exhibits:
        notes.append("No pictures to show: no run that returned gave any data to a model or to the script.")
    elif not exhibits[0].strips:
        notes.append("No pictures to show: none of these tensors is shaped like a picture.")
    if len(exhibits) > _MOST_EXHIBITS:
        notes.append(f"Left out: {counted(len(exhibits) - _MOST_EXHIBITS, 'later input')}.")
    obstacles = {event.obstacle: history.steps[event.step] for event in reversed(history.given) if event.obstacle}
    notes += [f"The run at {step.site} is not shown, because {printable(why)}." for why, step in obstacles.items()]
    if any(step.partial for step in history.steps.values()):
        notes.append("Runs through partial_run are not shown, because their fetches are fixed beforehand.")
    script = printable(os.path.basename(history.script))
    has_model = any(event.has_model for event in history.given) or not exhibits
    title = f"What the model of {script} is given" if has_model else f"What {script} fetches (no run of it has a model)"
    return Sheet(title, exhibits[:_MOST_EXHIBITS], notes)


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(text)}</{tag}>"


def _figure(tile: Tile) -> str:
    text = f"{tile.title} {tile.caption} {tile.note}".strip()
    url = picture_url(np.array(draw_tile(tile, 1)))
    return f'<figure><img alt="{tile.title}" src="{url}">{_element("figcaption", text)}</figure>'
