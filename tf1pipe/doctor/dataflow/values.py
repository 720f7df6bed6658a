"""A record's value at some point in the graph, and the ways in which it can fail to fit there."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tf1pipe.doctor.dataflow.graph import Node
from tf1pipe.doctor.dataflow.specs import Feature


class Value(NamedTuple):
    array: np.ndarray
    key: str | None = None  # the feature that it came from
    stored: bytes | None = None  # the bytes that it was decoded from
    decoder: Node | None = None
    start: int | None = None  # where in those bytes it starts, if it is a slice of them
    transposed: bool = False
    copies: int = 1  # a batch is modelled as copies of the one record

    @property
    def raw_decoder(self) -> Node | None:
        """Its decoder, if that is ``tf.decode_raw``."""
        return self.decoder if self.decoder and self.decoder.type == "DecodeRaw" else None


class Unknown(Exception):
    """The value depends on something that is not modelled."""


class Misfit(Exception):
    """The record does not fit ``node``."""

    def __init__(self, node: Node, value: Value) -> None:
        super().__init__(node.name)
        self.node = node
        self.value = value


class NotAnExample(Misfit):
    def __init__(self, node: Node, value: Value, cause: str) -> None:
        super().__init__(node, value)
        self.cause = cause


class WrongSpec(Misfit):
    def __init__(self, node: Node, value: Value, features: list[Feature]) -> None:
        super().__init__(node, value)
        self.features = features


class NotAPicture(Misfit):
    """A picture decoder is given other bytes."""


class WrongWidth(Misfit):
    """The bytes are not a whole number of values of the dtype."""


class WrongSize(Misfit):
    def __init__(self, node: Node, value: Value, shape: list[int]) -> None:
        super().__init__(node, value)
        self.shape = shape
