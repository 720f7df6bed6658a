"""The NumPy names that old scripts use and later releases removed."""

from __future__ import annotations

import ast
import builtins
import functools
from types import ModuleType
from typing import Any

_LOOKUP = "__tf1pipe_tostring__"
_BUILTINS = {"float": float, "int": int, "bool": bool, "object": object, "str": str, "complex": complex}
_RENAMED = {
    "float_": "float64",
    "complex_": "complex128",
    "string_": "bytes_",
    "unicode_": "str_",
    "bool8": "bool_",
    "Inf": "inf",
    "Infinity": "inf",
    "infty": "inf",
    "NaN": "nan",
    "NAN": "nan",
    "product": "prod",
    "cumproduct": "cumprod",
    "alltrue": "all",
    "sometrue": "any",
    "round_": "round",
    "row_stack": "vstack",
    "longfloat": "longdouble",
    "PINF": "inf",
}


def restore_names(numpy: ModuleType) -> None:
    """Add what is missing. A name that NumPy still has keeps its meaning."""
    missing = {**_BUILTINS, "unicode": str, "asscalar": lambda array: array.item()}
    missing.update({old: getattr(numpy, new) for old, new in _RENAMED.items()})
    for name, value in missing.items():
        vars(numpy).setdefault(name, value)
    if int(numpy.__version__.split(".")[0]) < 2:
        return
    parse_text = numpy.fromstring

    @functools.wraps(parse_text)
    def fromstring(string: str | bytes, dtype: object = float, count: int = -1, sep: str = "") -> object:
        if sep:
            return parse_text(string, dtype=dtype, count=count, sep=sep)
        # The original returned a writable copy, which frombuffer does not.
        return numpy.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()

    vars(numpy)["fromstring"] = fromstring


def restore_tostring(tree: ast.Module) -> ast.Module:
    """Make ``x.tostring`` fall back on ``x.tobytes``. It takes a rewrite, because ``ndarray`` accepts no new method."""
    setattr(builtins, _LOOKUP, _tostring)
    rewritten: ast.Module = _Rewriter().visit(tree)
    return ast.fix_missing_locations(rewritten)


def _tostring(owner: Any) -> object:
    # ElementTree and the user's own classes have a tostring that must stay theirs.
    if not hasattr(owner, "tostring") and hasattr(owner, "tobytes"):
        return owner.tobytes
    return owner.tostring


class _Rewriter(ast.NodeTransformer):
    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr != "tostring" or not isinstance(node.ctx, ast.Load):
            return node
        return ast.copy_location(ast.Call(ast.Name(_LOOKUP, ast.Load()), [node.value], []), node)
