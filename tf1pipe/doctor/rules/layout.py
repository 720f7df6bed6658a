"""Pixels that are the right number but in the wrong arrangement, which raises no error at all."""

from __future__ import annotations

import re

import numpy as np

from tf1pipe.doctor.dataflow.graph import Graph, Node
from tf1pipe.doctor.dataflow.replay import Value
from tf1pipe.doctor.findings import Finding, quoted
from tf1pipe.doctor.inputs import Input
from tf1pipe.files.sources import CIFAR_PIXELS
from tf1pipe.schema.infer.smoothness import Pixels, is_smooth, judge_layout

_CIFAR_NAME = re.compile(r"(?i)(cifar[^/]*|data_batch[^/]*|test_batch[^/]*|cifar-10+-b[^/]*/\w+)\.bin$")


def check(graph: Graph, given: Input, reshape: Node, values: list[Value]) -> Finding | None:
    if not values or values[0].decoder is None or values[0].transposed:
        return None
    first, size = values[0], given.layout[1] if given.layout else 0
    pixels = first.array.size // first.copies
    if size == CIFAR_PIXELS + 2 and pixels == CIFAR_PIXELS and first.start == 1:
        message = (
            f"Records of {size} bytes are CIFAR-100's, with two label bytes, but the pixels are taken from byte 1. "
            "The fine label becomes the first pixel, and every picture shifts by one column."
        )
        return Finding("size-mismatch", reshape.site, message, "Take them from byte 2:\npixels = record[2:]")
    shape = first.array.shape
    named_cifar = any(_CIFAR_NAME.search(name.text) for name in given.names or ())
    if len(shape) == 3 and shape[0] == 3 and shape[-1] > 4 and not named_cifar:
        return _pixels_as_planes(reshape, values)
    if len(shape) < 3 or shape[-1] != 3 or min(shape[-3:-1]) < 2 or _is_undone(graph, reshape):
        return None
    height, width, _ = shape[-3:]
    pictures = [value.array.reshape(-1, height * width * 3)[0] for value in values if value.array.shape == shape]
    verdict = judge_layout(Pixels(pictures), height, width, 3)
    severity = "error"
    if verdict == "chw" or (verdict is None and _are_flat_planes(pictures)):
        evidence = "neighbouring pixels are alike only when it is read that way"
    elif verdict is None and size - CIFAR_PIXELS in (1, 2) and (height, width) == (32, 32):
        evidence = f"so say CIFAR's {'name and ' * named_cifar}record size, although the pixels leave it open"
        severity = "error" if named_cifar else "warning"
    else:
        return None
    holder = quoted(first.key) if first.key else "The input"
    message = (
        f"{holder} holds colour planes, all red, then all green, then all blue: {evidence}. Reshaping it straight to "
        f"[{height}, {width}, 3] scrambles every picture, with no error."
    )
    before, order = ("", "[1, 2, 0]") if len(shape) == 3 else ("-1, ", "[0, 2, 3, 1]")
    planes = f"tf.reshape(pixels, [{before}3, {height}, {width}])"
    fix = f"Reshape to planes, then move the axis:\nimage = tf.transpose({planes}, {order})"
    return Finding("planar-reshape", reshape.site, message, fix, severity)


def _pixels_as_planes(reshape: Node, values: list[Value]) -> Finding | None:
    """The reverse mistake: the CIFAR tutorial's reader on one's own pictures."""
    _, height, width = shape = values[0].array.shape
    pixels = Pixels([value.array.reshape(-1) for value in values if value.array.shape == shape])
    if judge_layout(pixels, height, width, 3) != "hwc" or not is_smooth(pixels, width, 3):
        return None
    message = (
        "The input seems to hold interleaved pixels, not colour planes: neighbours are alike only when it is read "
        f"that way. Reshaping it to [3, {height}, {width}] scrambles every picture, with no error."
    )
    fix = f"Reshape straight to pixels, and do not transpose:\nimage = tf.reshape(pixels, [{height}, {width}, 3])"
    return Finding("planar-reshape", reshape.site, message, fix, "warning")


def _is_undone(graph: Graph, reshape: Node) -> bool:
    users = graph.consumers.get(reshape.name, [])
    return bool(users) and all(user.type == "Reshape" and (user.attrs["shape"] or [3])[-1] != 3 for user in users)


def _are_flat_planes(pictures: list[np.ndarray]) -> bool:
    """A plain colour has no detail to judge by, but as planes it is three runs of nearly one value each."""
    planes = np.array(pictures, np.float64).reshape(len(pictures), 3, -1)
    # A ramp from top to bottom leaves a ninth of its variance within the thirds, so this stays well below that.
    return bool(planes.var(axis=2).mean() < 0.05 * planes.var(axis=(1, 2)).mean())
