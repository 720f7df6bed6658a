"""Tell the user's own code from the libraries that it calls."""

from __future__ import annotations

import os
import sysconfig
from pathlib import Path

_PACKAGE = str(Path(__file__).resolve().parents[1]) + os.sep
_LIBRARIES = (_PACKAGE, *(os.path.realpath(sysconfig.get_path(name)) + os.sep for name in ("stdlib", "platstdlib")))
_SCAFFOLDING = tuple(_PACKAGE + name for name in ("revive", "observe"))
_known: dict[str, str] = {}


def adopt(filename: str) -> None:
    """Count a file as the user's wherever it lies, as the script itself always is."""
    _known[filename] = os.path.abspath(filename)


def project_path(filename: str) -> str:
    """The absolute path of one of the user's source files, or ``""`` for any other file."""
    path = _known.get(filename)
    if path is None:
        real = os.path.realpath(filename)
        installed = real.startswith(_LIBRARIES) or {"site-packages", "dist-packages"} & set(real.split(os.sep))
        path = _known[filename] = "" if installed or not os.path.isfile(real) else os.path.abspath(filename)
    return path


def is_own(filename: str) -> bool:
    """Whether a frame in this file is tf1pipe's scaffolding, which has no place in the script's traceback."""
    return os.path.realpath(filename).startswith(_SCAFFOLDING)
