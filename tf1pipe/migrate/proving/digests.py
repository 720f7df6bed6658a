"""A number for each record of a batch, which stands for its type, its shape and its bits."""

from __future__ import annotations

import hashlib
from typing import Any, Sequence

import numpy as np


def of_record(value: Any) -> int:
    array = np.asarray(value, dtype=object if isinstance(value, bytes) else None)
    if array.dtype == object:
        data = b"".join(len(text).to_bytes(8, "little") + text for text in array.flat)
    else:
        data = array.tobytes()
    digest = hashlib.sha256(f"{array.dtype.str}{array.shape}".encode())
    digest.update(data)
    return int.from_bytes(digest.digest()[:8], "little")


def of_parts(parts: Sequence[Any]) -> int:
    """``parts`` are a dense value, or the indices, values and shape of a sparse one."""
    if len(parts) == 1:
        return of_record(parts[0])
    return of_record(np.array([of_record(part) for part in parts], np.uint64))


def of_batch(parts: Sequence[np.ndarray], without_padding: bool) -> list[int]:
    """``parts`` are a dense batch, or the indices, values and shape of a sparse one.

    How far a record is padded depends on the others in its batch, which a shuffle chooses.
    """
    if len(parts) == 1:
        return [of_record(_trimmed(row) if without_padding else row) for row in parts[0]]
    indices, values, shape = parts
    extent = shape[:0] if without_padding else shape[1:]
    rows = (indices[:, 0] == row for row in range(shape[0]))
    return [of_parts([indices[at, 1:], values[at], extent]) for at in rows]


def _trimmed(row: Any) -> Any:
    if np.ndim(row) == 0:
        return row
    filled = np.nonzero(row != (b"" if row.dtype == object else 0))
    return row[tuple(slice(places.max(initial=-1) + 1) for places in filled)]
