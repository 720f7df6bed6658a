"""A fetched value in a few characters, for the trace."""

from __future__ import annotations

from typing import Any

_MOST_ITEMS = 8
_MOST_CHARACTERS = 40


def preview(value: Any) -> str:
    if isinstance(value, bytes):
        text = value.decode("utf-8", "replace") if len(value) < 400 else "\0"
        if not text.isprintable() or "\ufffd" in text:
            return f"{len(value):,} bytes"
        return f"'{text}'" if len(text) <= _MOST_CHARACTERS else f"'…{text[-_MOST_CHARACTERS:]}'"
    shape = getattr(value, "shape", ())
    if not shape:
        item = value.item() if hasattr(value, "item") else value
        if isinstance(item, bytes):
            return preview(item)
        return f"{item:.4g}" if isinstance(item, float) else str(item)[:_MOST_CHARACTERS]
    if len(shape) == 1 and (shape[0] <= _MOST_ITEMS or value.dtype.name in ("int32", "int64")):
        more = ", …" if shape[0] > _MOST_ITEMS else ""
        return f"[{', '.join(map(preview, value[:_MOST_ITEMS]))}{more}]"
    return f"{value.dtype.name} {'×'.join(map(str, shape))}"
