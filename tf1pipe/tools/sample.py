"""The built-in data set: each picture shows its own label, so that a mispairing can be seen."""

from __future__ import annotations

import colorsys
import os

import numpy as np

from tf1pipe.formats.example.conventions import DTYPE, SHAPE, to_features
from tf1pipe.formats.example.features import serialize_example
from tf1pipe.formats.tfrecord.checksums import frame

COUNT = 20

# Three columns by five rows, a row per octal digit. A font would differ between Pillow releases.
_DIGITS = ["75557", "26227", "71747", "71717", "55711", "74717", "74757", "71111", "75757", "75717"]


def sample_picture(label: int) -> np.ndarray:
    """32x32 RGB. The red value of the top-left pixel is the label too, for programs to check."""
    colour = np.array(colorsys.hsv_to_rgb(label * 0.382 % 1, 0.85, 170))
    picture = (np.linspace(1, 0.55, 32)[:, None, None] * colour).repeat(32, axis=1).astype(np.uint8)
    text = str(label)
    for at, digit in enumerate(text):
        dots = np.array([[int(row) >> bit & 1 for bit in (2, 1, 0)] for row in _DIGITS[int(digit)]], bool)
        left = 17 - 7 * len(text) + 14 * at
        picture[6:26, left : left + 12][dots.repeat(4, axis=0).repeat(4, axis=1)] = 255
    picture[0, 0, 0] = label
    return picture


def sample_bytes() -> bytes:
    """The whole file, in the MNIST tutorial's style."""
    frames = []
    for label in range(COUNT):
        features = to_features({"image": sample_picture(label), "label": label})
        tutorial = {key: values for key, values in features.items() if not key.endswith((DTYPE, SHAPE))}
        frames.append(frame(serialize_example(tutorial)))
    return b"".join(frames)


def write_sample(path: str | os.PathLike[str]) -> None:
    with open(path, "wb") as file:
        file.write(sample_bytes())
