"""What a line of the script keeps of a run's result, which the graph cannot show."""

from __future__ import annotations

import ast
import linecache
from typing import Any, Hashable

from tf1pipe.observe.events import Site

_NO_CONTENT = ("shape", "dtype", "ndim")


def kept_at(site: Site | None) -> frozenset[Hashable] | None:
    """The positions or keys that the line picks out of its one run, or None if it may use everything.

    ``sess.run(pair)[0]`` and ``image, _ = sess.run(pair)`` keep position 0. ``image.eval().shape`` keeps nothing.
    """
    try:
        tree = ast.parse(linecache.getline(*site).strip() if site else "")
    except (SyntaxError, ValueError):  # part of a longer statement
        return None
    uses = [
        _kept_by(parent)
        for parent in ast.walk(tree)
        for child in ast.iter_child_nodes(parent)
        if isinstance(child, ast.Call) and getattr(child.func, "attr", "") in ("run", "eval")
    ]
    return uses[0] if len(set(uses)) == 1 else None


def _kept_by(user: ast.AST) -> frozenset[Hashable] | None:
    if isinstance(user, ast.Attribute) and user.attr in _NO_CONTENT:
        return frozenset()
    if isinstance(user, ast.Subscript):
        index: Any = user.slice
        try:
            # Before Python 3.9, a plain index is wrapped in a node of its own.
            key = ast.literal_eval(index.value if type(index).__name__ == "Index" else index)
            return None if isinstance(key, int) and key < 0 else frozenset({key})
        except (ValueError, TypeError):
            return None
    if isinstance(user, ast.Assign) and isinstance(user.targets[0], (ast.Tuple, ast.List)):
        targets = user.targets[0].elts
        if not any(isinstance(target, ast.Starred) for target in targets):
            return frozenset(at for at, target in enumerate(targets) if getattr(target, "id", "") != "_")
    return None
