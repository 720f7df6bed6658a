"""One exhibit for each input of the model: its tensors in words, and its pictures as tiles with their labels."""

from __future__ import annotations

from dataclasses import replace
from typing import Hashable, NamedTuple, Sequence

import numpy as np

from tf1pipe.doctor.history import History
from tf1pipe.doctor.model_view.layouts import Labels, Pictures, classes_in, labels_in, number_text, pictures_in
from tf1pipe.doctor.runs import Step
from tf1pipe.errors import printable
from tf1pipe.formats.pictures.value_ranges import extremes, usual_range
from tf1pipe.observe.given import MOST_ROWS, GivenTensor, ModelGiven
from tf1pipe.tools.show.regions import class_regions
from tf1pipe.tools.show.tiles import TILE_PIXELS, Tile, finish, shrunk

_EARLY = "the last form that can be shown: more steps follow"


class Strip(NamedTuple):
    """The pictures of one tensor."""

    title: str
    tiles: list[Tile]


class Exhibit(NamedTuple):
    title: str
    facts: list[str]  # a line for each tensor
    strips: list[Strip]


def exhibits_of(history: History) -> list[Exhibit]:
    """Those of the model, or else those of the script's fetches. Inputs with pictures come first."""
    seen = [event for event in history.given if event.tensors]
    groups: dict[Hashable, list[ModelGiven]] = {}
    for event in seen:
        groups.setdefault(_input_of(history.steps[event.step], event), []).append(event)
    made = [(events[0].has_model, _exhibit(history, events)) for events in groups.values()]
    of_model = [exhibit for has_model, exhibit in made if has_model]
    if not any(exhibit.strips for exhibit in of_model):
        of_model += [exhibit for has_model, exhibit in made if not has_model and (exhibit.strips or not of_model)]
    return sorted(of_model, key=lambda exhibit: not exhibit.strips)


def _input_of(step: Step, event: ModelGiven) -> Hashable:
    """Runs from one line belong together if they differ only in what they fetch, as when a hook adds summaries."""
    resources = frozenset(step.resource(tap).name for tap in step.taps)
    # The same placeholders may be given training data in one run and validation data in the next.
    purpose = (step.trains, frozenset(step.fed.items()))
    return step.session, step.site, resources, event.datasets, purpose, tuple(one.name for one in event.tensors)


class _Reading(NamedTuple):
    """What one tensor is, in one run. At most one of the three is known."""

    tensor: GivenTensor
    pictures: Pictures | None
    classes: np.ndarray | None
    labels: Labels | None

    @property
    def batch_size(self) -> int:
        if self.pictures:
            return self.pictures.batch_size or 1
        return self.tensor.shape[0] if self.tensor.shape else 1


def _read(tensors: Sequence[GivenTensor]) -> list[_Reading]:
    batch_sizes = {tensor.shape[0] for tensor in tensors if len(tensor.shape) not in (0, 3)}
    found = [pictures_in(tensor, batch_sizes) for tensor in tensors]
    classes = [
        classes_in(pictures.pixels) if pictures and not tensor.enters_layer else None
        for tensor, pictures in zip(tensors, found)
    ]
    # A mask needs a picture to lie on.
    has_picture = any(pictures and mask is None for pictures, mask in zip(found, classes))
    return [
        _Reading(tensor, pictures, mask if has_picture else None, None if pictures else labels_in(tensor))
        for tensor, pictures, mask in zip(tensors, found, classes)
    ]


def _exhibit(history: History, events: list[ModelGiven]) -> Exhibit:
    runs: list[list[_Reading]] = []
    tiles: dict[str, list[Tile]] = {}
    for event in events:
        if runs and max(map(len, tiles.values()), default=MOST_ROWS) >= MOST_ROWS:
            break
        runs.append(_read(event.tensors))
        for reading in runs[-1]:
            if reading.pictures:
                tiles.setdefault(reading.tensor.name, []).extend(_tiles(reading, reading.pictures, runs[-1]))
    step = history.steps[events[0].step]
    by_tensor = sorted(zip(*runs), key=lambda readings: readings[0].pictures is None)
    facts = [_facts(readings) for readings in by_tensor]
    strips = [_strip(name, some[:MOST_ROWS]) for name, some in tiles.items()]
    strips.sort(key=lambda strip: strip.tiles[0].regions is not None)
    extent = "first run" if len(runs) == 1 else f"first {len(runs)} runs"
    return Exhibit(f"{_title(step, events[0])} ({extent})", facts, strips)


def _title(step: Step, event: ModelGiven) -> str:
    purpose = "training" if step.trains else "the model, without training" if event.has_model else "fetched"
    resources = sorted({step.resource(tap).name for tap in step.taps})
    origin = (
        f"from {', '.join(resources[:3])}" if resources else "fed by the script" if step.feeds else "from the graph"
    )
    datasets = ", ".join(filter(None, event.datasets))
    return printable(f"{step.site or step.thread}: {purpose}, {origin}" + (f" after {datasets}" if datasets else ""))


def _partners(reading: _Reading, candidates: list[_Reading], peers: list[_Reading]) -> list[_Reading]:
    """Of the ``candidates``, those whose rows go with the rows of ``reading``. ``peers`` are of its own kind."""
    found = [one for one in candidates if one.batch_size == reading.batch_size]
    related = [one for one in found if one.tensor.sources & reading.tensor.sources]
    if related:
        found, peers = related, [one for one in peers if one.tensor.sources & reading.tensor.sources]
    else:  # those of another queue's pictures are not this one's
        found = [one for one in found if not any(one.tensor.sources & peer.tensor.sources for peer in peers)]
    # Towers take equal parts of a batch, and are built one after the other.
    names = [peer.tensor.name for peer in peers if peer.batch_size == reading.batch_size]
    if len(found) == len(names) and len({one.tensor.shape for one in found}) == 1:
        return [found[names.index(reading.tensor.name)]]
    return found


def _tiles(reading: _Reading, pictures: Pictures, run: list[_Reading]) -> list[Tile]:
    plain = [one for one in run if one.pictures and one.classes is None]
    if reading.classes is not None:
        beneath = _partners(reading, plain, [one for one in run if one.classes is not None])
        return _mask_tiles(reading.classes, beneath[0].pictures if beneath else None)
    labelled = _partners(reading, [one for one in run if one.labels], plain)
    columns = [one.labels.texts for one in labelled if one.labels]
    channels = pictures.pixels.shape[3]
    note = f"3 of {channels} channels" if channels > 4 else "first of 2 channels" if channels == 2 else ""
    tiles = []
    for at, pixels in enumerate(pictures.pixels):
        names = list(dict.fromkeys(texts[at] for texts in columns if at < len(texts)))
        tiles.append(Tile("", [f"label {' | '.join(names)}"] if names else [], _drawable(pixels), note=note))
    return tiles


def _drawable(pixels: np.ndarray) -> np.ndarray:
    """To a model, a second or a fourth channel is no transparency."""
    visible = pixels[..., : 1 if pixels.shape[2] < 3 else 3]
    return shrunk(visible.astype(np.uint8) * 255 if visible.dtype.kind == "b" else visible, TILE_PIXELS)


def _mask_tiles(classes: np.ndarray, beneath: Pictures | None) -> list[Tile]:
    tiles = []
    for at, mask in enumerate(classes):
        has_picture = beneath is not None and at < len(beneath.pixels)
        pixels = _drawable(beneath.pixels[at] if beneath and has_picture else np.zeros((*mask.shape, 1), np.uint8))
        name = f"classes {' '.join(map(str, np.unique(mask)))}"
        regions = class_regions(mask, (pixels.shape[0], pixels.shape[1]), {})
        tiles.append(Tile("", [name], pixels, regions=regions))
    return tiles


def _strip(name: str, tiles: list[Tile]) -> Strip:
    numbered = [replace(tile, title=f"#{at}") for at, tile in enumerate(tiles, 1)]
    low, high = usual_range(extremes(tile.pixels for tile in tiles), tiles[0].pixels.dtype)
    if tiles[0].regions is None:
        how = f"drawn with {number_text(low)} as black and {number_text(high)} as white"
    else:
        how = "with each class but 0 tinted over the picture"
    return Strip(f"{printable(name)}, {how}", finish(numbered, (low, high)))


def _facts(readings: Sequence[_Reading]) -> str:
    """Of one tensor, over the runs shown."""
    first, tensors = readings[0], [reading.tensor for reading in readings]
    shapes = list(dict.fromkeys(str(list(tensor.shape)) for tensor in tensors))
    ends = [end for tensor in tensors for end in tensor.extremes or ()]
    parts = [
        f"shape {' or '.join(shapes[:2])}{' and others' if len(shapes) > 2 else ''}",
        first.tensor.dtype,
        f"values {number_text(min(ends))} to {number_text(max(ends))}" if ends else "no finite values",
    ]
    not_finite = sum(tensor.not_finite for tensor in tensors)
    if not_finite:
        parts.append(f"{not_finite:,} NaN or infinite")
    content = first.pictures or first.labels
    remarks = [content.remark if content else "", _EARLY if first.tensor.is_early else ""]
    remark = "; ".join(filter(None, remarks))
    return f"{_kind(first)} {printable(first.tensor.name)}: {', '.join(parts)}" + (f" ({remark})" if remark else "")


def _kind(reading: _Reading) -> str:
    if reading.classes is not None:
        return "masks"
    if reading.pictures:
        return "pictures"
    return "labels" if reading.labels and not reading.tensor.enters_layer else "numbers"
