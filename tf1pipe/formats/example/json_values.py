"""Feature values as strict JSON."""

from __future__ import annotations

import base64
import math
from typing import Any, Container, Dict, Mapping

import numpy as np

from tf1pipe.files.text import is_text
from tf1pipe.formats.example.columns import Column
from tf1pipe.formats.example.features import Values

Json = Dict[str, Any]  # a JSON object, as json.dumps takes it

_SMALL_COUNT, _SMALL_BYTES = 128, 512


def to_json(values: Values) -> list[object]:
    """Text as strings, other bytes as ``{"base64": ...}``, and NaN and the infinities, which JSON lacks, as strings."""
    if not isinstance(values, np.ndarray):
        return [data.decode() if is_text(data) else {"base64": base64.b64encode(data).decode()} for data in values]
    if values.dtype.kind != "f":
        return list(values.tolist())
    # Through text, so that a float32 0.1 stays 0.1.
    numbers = [float(text) for text in values.astype(str).tolist()]
    return [number if math.isfinite(number) else str(number) for number in numbers]


def small_features(features: Mapping[str, Values], leave_out: Container[str] = ()) -> Json:
    """The features that are short enough to read; a single value stands alone."""
    small = {}
    for key in sorted(features):
        values = features[key]
        if key in leave_out or len(values) > _SMALL_COUNT:
            continue
        if not isinstance(values, list) or max(map(len, values), default=0) <= _SMALL_BYTES:
            listed = to_json(values)
            small[key] = listed[0] if len(listed) == 1 else listed
    return small


def small_features_of_columns(
    columns: Mapping[str, Column], first: Mapping[str, Values], leave_out: Container[str]
) -> list[Json] | None:
    """The fast path of :func:`small_features`, for records that differ from the ``first`` only in single values."""
    shared = small_features(first, leave_out)
    rows = [dict(shared) for _ in next(iter(columns.values())).starts]
    for key, column in columns.items():
        if key in leave_out or column.is_constant():
            continue
        values = _short_values(column)
        if values is None:
            return None
        for row, value in zip(rows, to_json(values)):
            row[key] = value
    return rows


def _short_values(column: Column) -> Values | None:
    if column.kind == "bytes_list" and column.sizes.max() <= _SMALL_BYTES:
        return column.values()
    return column.integers()
