"""Whether any of the user's code could fill a queue, judged by the words in it."""

from __future__ import annotations

import re
import sys
import types
from pathlib import Path

from tf1pipe.revive.project import project_path

_FEEDS = re.compile(
    rb"(?i)queue_?runner|create_threads|enqueue|supervisor|monitored|contrib|slim|import_module|exec\(|tensorpack"
)


class Feeding:
    def __init__(self) -> None:
        self._modules = 0
        self._possible = False

    def is_possible(self) -> bool:
        if not self._possible and len(sys.modules) != self._modules:
            modules = list(sys.modules.values())
            self._modules = len(modules)
            self._possible = any(map(_mentions_feeding, modules))
        return self._possible


def _mentions_feeding(module: object) -> bool:
    # Only plain modules: asking a lazy one for its file would load it.
    filename = vars(module).get("__file__") if type(module) is types.ModuleType else None
    path = project_path(filename) if isinstance(filename, str) else ""
    if not path:
        return False
    try:
        return _FEEDS.search(Path(path).read_bytes()) is not None
    except OSError:
        return True
