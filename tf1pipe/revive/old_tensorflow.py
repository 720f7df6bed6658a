"""Give the user's modules a ``tensorflow`` with the v1 names. Libraries go on seeing the real one."""

from __future__ import annotations

import builtins
import functools
import importlib
import sys
import types
from typing import Any

from tf1pipe.revive.old_names import RENAMED, adapt
from tf1pipe.revive.project import project_path

_VIEWED = {"train", "nn", "image", "random", "io", "data", "math"}
_REAL_PACKAGES = {"python", "core", "tools", "compiler", "keras", "lite", "contrib", "examples", "estimator", "_api"}


class Revival:
    """The import hook, and what it has learnt about the script."""

    def __init__(self) -> None:
        self.switched_to_v1 = False
        self.needs_v1_names = False
        self.uses_compat = False
        self._root: Any = None

    def install(self) -> None:
        real_import, real_import_module = builtins.__import__, importlib.import_module

        def hooked_import(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            if level or not _wanted_by_user(name):
                return real_import(name, globals, locals, fromlist, level)
            module = self._find(name, real_import_module)
            if module is None:
                module = real_import(name, globals, locals, fromlist, level)
            return module if fromlist else self._root

        def import_module(name: str, package: str | None = None) -> Any:
            module = self._find(name, real_import_module) if _wanted_by_user(name) else None
            return real_import_module(name, package) if module is None else module

        builtins.__import__ = hooked_import
        importlib.import_module = import_module

    def _find(self, name: str, import_module: Any) -> Any:
        """The v1 view of a public module, or None for one that must be imported as it is."""
        if self._root is None:
            real = import_module("tensorflow")
            if not real.__version__.startswith("1."):
                with import_module("tensorflow.python.util.deprecation").silence():
                    # Not through tf.compat.v1, where the doctor listens for the script's own call.
                    import_module("tensorflow.python.compat.v2_compat").disable_v2_behavior()
                self.switched_to_v1 = True
            v1 = real.compat.v1
            self._root = _view(self, v1, v1, real, "", explicit=False)
        parts = name.split(".")[1:]
        if _REAL_PACKAGES.intersection(parts):
            return None
        module = functools.reduce(lambda parent, part: getattr(parent, part, None), parts, self._root)
        return module if isinstance(module, types.ModuleType) else None


def _wanted_by_user(name: str) -> bool:
    if name != "tensorflow" and not name.startswith("tensorflow."):
        return False
    return bool(project_path(sys._getframe(2).f_code.co_filename))


def _view(revival: Revival, v1: Any, target: Any, real: Any, prefix: str, explicit: bool) -> types.ModuleType:
    """A module that looks a name up in ``target``, then among the old names, then in the installed ``real`` one."""
    cache: dict[str, Any] = {}

    def look_up(name: str) -> Any:
        path = prefix + name
        if name == "__all__":
            return [key for key in dir(target) if not key.startswith("_")]
        if path == "compat":
            return _view(revival, v1, real.compat, real.compat, "compat.", explicit)
        if path == "compat.v1":
            revival.uses_compat = True
            return _view(revival, v1, real.v1, real.v1, "", explicit=True)
        if hasattr(target, name):
            value = getattr(target, name)
        elif path in RENAMED:
            value = functools.reduce(getattr, RENAMED[path].split("."), v1)
        elif hasattr(real, name):
            return getattr(real, name)
        else:
            raise AttributeError(f"module '{('tensorflow.' + prefix)[:-1]}' has no attribute '{name}'")
        if revival.switched_to_v1 and not explicit and not name.startswith("_") and not hasattr(real, name):
            revival.needs_v1_names = True
        if path in _VIEWED:
            return _view(revival, v1, value, getattr(real, name, value), path + ".", explicit)
        return adapt(path, value)

    class View(types.ModuleType):
        def __getattr__(self, name: str) -> Any:
            if name not in cache:
                cache[name] = look_up(name)
            return cache[name]

        def __setattr__(self, name: str, value: Any) -> None:
            cache[name] = value
            setattr(target, name, value)

        def __dir__(self) -> list[str]:
            return dir(target)

    return View(("tensorflow." + prefix)[:-1], target.__doc__)
