"""The error for a part of a pipeline that no dataset can stand in for, and the user's line that made it."""

from __future__ import annotations

import os
import sysconfig
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterable

from tf1pipe.errors import UsageError, printable

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Operation

_PACKAGE = str(Path(__file__).parents[2]) + os.sep
_PYTHON = sysconfig.get_path("stdlib") + os.sep
_FRAMEWORKS = {"tensorflow", "tensorflow_core", "tensorflow_estimator", "tf_slim", "keras", "tf_keras"}
_INSTALLED = {"site-packages", "dist-packages"}


class NoEquivalent(UsageError):
    """``op`` names the operation at fault, and ``reason`` is the message without its line."""

    def __init__(self, line: str, reason: str, op: str = "") -> None:
        super().__init__(line, reason, op)
        self.line, self.reason, self.op = line, reason, op

    def __str__(self) -> str:
        return f"{self.line}: {self.reason}"


def refusal(op: Operation, reason: str) -> NoEquivalent:
    return NoEquivalent(line_of(op), reason, op.name)


def line_of(op: Operation) -> str:
    return users_line(op.traceback or ()) or f"operation '{op.name}'"


def users_line(stack: Iterable[Any]) -> str:
    """The innermost frame of the user's code, which may itself be installed. The stack begins with the outermost."""
    frames = [(frame[0], frame[1]) for frame in map(tuple, stack)]
    frames = frames[_start_of_build(frames) :]
    candidates = [(path, line) for path, line in frames if not _is_framework(path)]
    own = [(path, line) for path, line in candidates if not _INSTALLED & set(Path(path).parts)]
    if not candidates:
        return ""
    path, line = (own or candidates)[-1]
    return f"{printable(path)}, line {line}"


def _start_of_build(frames: list[tuple[str, int]]) -> int:
    """The frames before ``to_dataset`` are those of its caller, who did not make the operation."""
    here = os.path.dirname(__file__)
    return max((at for at, (path, _) in enumerate(frames) if os.path.dirname(path) == here), default=0)


def _is_framework(path: str) -> bool:
    parts = Path(path).parts
    if path.startswith((_PACKAGE, "<frozen")):
        return True
    if _INSTALLED & set(parts):
        return any(folder in _INSTALLED and name in _FRAMEWORKS for folder, name in zip(parts, parts[1:]))
    return path.startswith(_PYTHON)
