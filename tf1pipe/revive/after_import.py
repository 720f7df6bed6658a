"""Act on a module once it is imported, without importing it early.

Scripts set ``CUDA_VISIBLE_DEVICES`` or ``OMP_NUM_THREADS`` before their imports, and expect that to count.
"""

from __future__ import annotations

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Callable


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    """Call ``action(module)`` when the top-level module ``name`` has loaded, or now if it has."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Finder(name, action))


class _Finder:
    def __init__(self, name: str, action: Callable[[ModuleType], None]) -> None:
        self._name = name
        self._action = action
        self._searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != self._name or self._searching:
            return None
        self._searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is None or spec.loader is None:
            return spec
        load = spec.loader.exec_module

        def load_then_act(module: ModuleType) -> None:
            load(module)
            if self in sys.meta_path:
                sys.meta_path.remove(self)
                # TensorFlow 1 replaces its own entry while it loads.
                self._action(sys.modules[name])

        spec.loader.exec_module = load_then_act  # type: ignore[method-assign]
        return spec
