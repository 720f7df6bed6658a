"""The values that a run fetched, in a few characters each, for the trace."""

from __future__ import annotations

from typing import Any

_MOST_VALUES = 8
_MOST_ITEMS = 8
_MOST_CHARACTERS = 40
_LONGEST_TEXT = 400


def previews_of(result: object) -> list[str]:
    return [_preview(value) for value in _flatten(result)[:_MOST_VALUES]]


def _flatten(result: object) -> list[object]:
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, (list, tuple)):
        return [leaf for item in result for leaf in _flatten(item)]
    return [] if result is None else [result]


def _preview(value: Any) -> str:
    """``value`` is an array, a NumPy scalar or a plain one, told apart without importing NumPy."""
    if isinstance(value, bytes):
        return _preview_bytes(value)
    shape = getattr(value, "shape", ())
    if not shape:
        item = value.item() if hasattr(value, "item") else value
        if isinstance(item, bytes):
            return _preview_bytes(item)
        return f"{item:.4g}" if isinstance(item, float) else str(item)[:_MOST_CHARACTERS]
    if len(shape) == 1 and (shape[0] <= _MOST_ITEMS or value.dtype.name in ("int32", "int64")):
        more = ", …" if shape[0] > _MOST_ITEMS else ""
        return f"[{', '.join(map(_preview, value[:_MOST_ITEMS]))}{more}]"
    return f"{value.dtype.name} {'×'.join(map(str, shape))}"


def _preview_bytes(data: bytes) -> str:
    size = f"{len(data):,} bytes"
    if len(data) >= _LONGEST_TEXT:
        return size
    text = data.decode("utf-8", "replace")
    if not text.isprintable() or "\ufffd" in text:
        return size
    return f"'{text}'" if len(text) <= _MOST_CHARACTERS else f"'…{text[-_MOST_CHARACTERS:]}'"
