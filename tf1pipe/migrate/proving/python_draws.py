"""Steer the random numbers that a ``py_func`` takes from ``random`` and ``numpy.random``."""

from __future__ import annotations

import contextlib
import itertools
import random
import threading
from typing import Any, Callable, Iterable, Iterator

import numpy as np

from tf1pipe.migrate.proving.copies import Copy
from tf1pipe.observe.probe.hooks import internal_module

_lock = threading.RLock()


class PythonDraws:
    def __init__(self, copy: Copy) -> None:
        calls = [node for node, _ in copy.places() if node.op in ("PyFunc", "PyFuncStateless")]
        self._tokens = {node.attr["token"].s.decode() for node in calls}
        self.has_drawn = False

    def seeded(self) -> contextlib.AbstractContextManager[None]:
        """Each function's first call draws the same numbers on both sides, and so does its second, and so on."""
        return self._steered(itertools.count)

    def fixed(self) -> contextlib.AbstractContextManager[None]:
        """Every call draws the same numbers."""
        return self._steered(lambda: itertools.repeat(0))

    @contextlib.contextmanager
    def _steered(self, seeds: Callable[[], Iterable[int]]) -> Iterator[None]:
        registry = internal_module("ops.script_ops")._py_funcs._funcs
        originals = {token: registry[token] for token in self._tokens}
        # The registry's references are weak.
        steered = {token: self._seeding(function, iter(seeds())) for token, function in originals.items()}
        registry.update(steered)
        try:
            yield
        finally:
            registry.update(originals)

    def _seeding(self, function: Callable[..., Any], seeds: Iterator[int]) -> Callable[..., Any]:
        def call(*arguments: object) -> Any:
            with _lock:
                seed = next(seeds)
                _seed(seed)
                untouched = _next_numbers()
                _seed(seed)
                result = function(*arguments)
                self.has_drawn |= _next_numbers() != untouched
                return result

        return call


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def _next_numbers() -> tuple[float, float]:
    return random.random(), np.random.random()


@contextlib.contextmanager
def generators_kept() -> Iterator[None]:
    """The script must go on to draw the same numbers in both runs, however many a reading took."""
    python, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
