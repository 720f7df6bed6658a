"""Tell the user's own code from the libraries that it calls."""

from __future__ import annotations

import functools
import os
import sys
import sysconfig
from pathlib import Path

_PACKAGE = str(Path(__file__).resolve().parents[1]) + os.sep
_PYTHON = tuple(os.path.realpath(sysconfig.get_path(name)) + os.sep for name in ("stdlib", "platstdlib"))
_SCAFFOLDING = tuple(_PACKAGE + name for name in ("revive", "rewrite", "observe", "migrate"))
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_known: dict[str, str] = {}
_adopted_installs: list[str] = []


def adopt(filename: str) -> None:
    """Count a file as the user's wherever it lies, as the script itself always is."""
    _known[filename] = os.path.abspath(filename)


def adopt_installed(path: str) -> None:
    """Count a package or module as the user's even if it is installed, as the one that ``-m`` names is."""
    real = Path(os.path.realpath(path))
    is_pythons_own = str(real).startswith(_PYTHON) and not _PACKAGE_FOLDERS & set(real.parts)
    if not is_pythons_own and not real.name.startswith(("tensorflow", "tf1pipe")):
        _adopted_installs.append(str(real))
        _known.clear()


def adopted_installs() -> list[str]:
    return list(_adopted_installs)


def project_path(filename: str) -> str:
    """The absolute path of one of the user's source files, or ``""`` for any other file."""
    path = _known.get(filename)
    if path is None:
        real = os.path.realpath(filename)
        path = _known[filename] = os.path.abspath(filename) if os.path.isfile(real) and not _is_library(real) else ""
    return path


def import_roots() -> list[str]:
    """The folders on ``sys.path`` that may hold the user's modules."""
    folders = [os.path.abspath(folder) for folder in sys.path if os.path.isdir(folder or os.curdir)]
    homes = [os.path.dirname(path) for path in _adopted_installs]
    return [folder for folder in folders if not _is_library(os.path.join(os.path.realpath(folder), "_"))] + homes


def _is_library(real: str) -> bool:
    if any(real == path or real.startswith(path + os.sep) for path in _adopted_installs):
        return False
    parts = real.split(os.sep)
    if real.startswith((_PACKAGE, *_PYTHON)) or _PACKAGE_FOLDERS & set(parts):
        return True
    return any(name in _installed_in(os.sep.join(parts[:depth])) for depth, name in enumerate(parts) if depth > 1)


@functools.lru_cache(maxsize=None)
def _installed_in(folder: str) -> frozenset[str]:
    """The packages that were installed in a folder of another name, as by ``pip install --target``."""
    try:
        names = os.listdir(folder)
        records = [Path(folder, name, "RECORD") for name in names if name.endswith(".dist-info")]
        lines = [line for path in records if path.is_file() for line in path.read_text(errors="replace").splitlines()]
    except OSError:  # a folder that may be passed through but not listed
        return frozenset()
    installed = {line.partition(",")[0].partition("/")[0] for line in lines}
    built = (Path(folder, name).glob("libtensorflow_framework*") for name in names if name.startswith("tensorflow"))
    if any(any(libraries) for libraries in built):  # a copy without its metadata
        is_project = os.path.realpath(sys.path[0]) == folder
        installed.update(name for name in names if not is_project or name.startswith(("tensorflow", "keras", "numpy")))
    return frozenset(installed)


def is_own(filename: str) -> bool:
    """Whether a frame in this file is tf1pipe's scaffolding, which has no place in the script's traceback."""
    return os.path.realpath(filename).startswith(_SCAFFOLDING)
