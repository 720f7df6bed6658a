"""The values that an input gives: dense tensors, and sparse ones."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Sequence

from tf1pipe.graph.compat import tensorflow
from tf1pipe.migrate.proving.evidence import Column

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Tensor


def parts_of(value: Any) -> list[Tensor]:
    """A dense tensor, or the three of a sparse one."""
    if isinstance(value, tensorflow().SparseTensor):
        return [value.indices, value.values, value.dense_shape]
    return [value]


def tensors_of(values: Sequence[Any]) -> list[Tensor]:
    return [part for value in values for part in parts_of(value)]


def columns_of(values: Sequence[Any]) -> tuple[Column, ...]:
    return tuple(map(_column, values))


def _column(value: Any) -> Column:
    parts = parts_of(value)
    is_known = len(parts) == 1 and value.shape.ndims is not None
    shape = tuple(value.shape.as_list()) if is_known else None
    return Column(tuple(part.name for part in parts), value.dtype.name, shape)
