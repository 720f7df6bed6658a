"""One colour for each class, and never the same for two."""

from __future__ import annotations

import itertools
from typing import Dict, Iterator, Tuple

import numpy as np

Colour = Tuple[int, int, int]

NO_CLASS: Colour = (255, 255, 255)
FAULT: Colour = (255, 0, 0)

_FAR_APART = 256  # more colours than these cannot be told apart by eye, however they are chosen
_STRIDE = 0x9E3779  # odd, so that its multiples reach every 24-bit colour once


class Colours(Dict[str, Colour]):
    """A class gets its colour when it is first looked up, so a grid and a page of the same records agree."""

    def __init__(self) -> None:
        self._unused = _palette()

    def __missing__(self, name: str) -> Colour:
        self[name] = next(self._unused)
        return self[name]


def ink_on(colour: Colour) -> str:
    """The colour of text that can be read on this one."""
    red, green, blue = colour
    return "black" if 0.299 * red + 0.587 * green + 0.114 * blue > 120 else "white"


def _palette() -> Iterator[Colour]:
    """Each colour is the farthest from all before it, and from those of a fault, of no class and of shadows."""
    cube = np.indices((16, 16, 16)).reshape(3, -1).T * 17
    vivid = cube[(cube.max(axis=1) > 150) & (np.ptp(cube, axis=1) > 60)]
    taken = [FAULT, NO_CLASS, (0, 0, 0)]
    places = _perceived(vivid)
    nearest = np.linalg.norm(places[:, None] - _perceived(np.array(taken)), axis=2).min(axis=1)
    for _ in range(_FAR_APART):
        at = nearest.argmax()
        nearest = np.minimum(nearest, np.linalg.norm(places - places[at], axis=1))
        red, green, blue = vivid[at].tolist()
        taken.append((red, green, blue))
        yield red, green, blue
    for number in itertools.count(1):
        red, green, blue = (number * _STRIDE % (1 << 24)).to_bytes(3, "big")
        if (red, green, blue) not in taken:
            yield red, green, blue


def _perceived(colours: np.ndarray) -> np.ndarray:
    """In Oklab, where equal distances look about equally different."""
    to_cones = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
    to_lab = np.array([[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])
    lab: np.ndarray = np.cbrt((colours / 255) ** 2.2 @ to_cones.T) @ to_lab.T
    return lab * np.array([0.7, 1, 1])  # on a thin line or a tint, hue tells more than lightness
