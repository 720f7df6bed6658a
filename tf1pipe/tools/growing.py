"""The arrays that ``load`` fills."""

from __future__ import annotations

import itertools
from typing import Any, List, Union

import numpy as np

from tf1pipe.schema.decode.decoder import Label, stack

Loaded = Union[np.ndarray, List[Any]]  # a list where the records differ in shape

_MOST_GUESSED = 1 << 30  # bytes that are set aside on an estimate


class Growing:
    """One array that grows in place, so that the data is not held twice. It becomes a list if the values differ."""

    def __init__(self) -> None:
        self._array: np.ndarray | None = None
        self._count = 0
        self._rest: list[np.ndarray | list[Label]] = []  # runs of the values after those

    def append(self, value: Label) -> None:
        self._rest.append([value])

    def reserve(self, like: np.ndarray, count: int, expected: int = 0) -> np.ndarray:
        """Room for the next ``count`` values, to be filled before the next call."""
        if self._array is None and not self._rest:
            guess = min(expected, _MOST_GUESSED // max(like.nbytes, 1))
            self._array = np.empty((max(guess, count), *like.shape), like.dtype)
        array = self._array
        if array is None or self._rest or (array.shape[1:], array.dtype) != (like.shape, like.dtype):
            run = np.empty((count, *like.shape), like.dtype)
            self._rest.append(run)
            return run
        start, self._count = self._count, self._count + count
        if self._count > len(array):
            array.resize((max(self._count, len(array) * 5 // 4), *like.shape), refcheck=False)
        return array[start : self._count]

    def result(self) -> Loaded:
        array = self._array
        if array is not None:
            array.resize((self._count, *array.shape[1:]), refcheck=False)
        if not self._rest:
            return np.array([]) if array is None else array
        values = [*(() if array is None else array), *itertools.chain.from_iterable(self._rest)]
        stacked = stack(values)
        return values if stacked.dtype == object else stacked
