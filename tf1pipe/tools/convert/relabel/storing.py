"""A new label, stored in the form that the old one has."""

from __future__ import annotations

import io
import itertools
from typing import Any, Sequence

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.formats.example.features import Example, Values
from tf1pipe.formats.example.messages import Tensor, parse_whole
from tf1pipe.formats.example.splicing import replace_features
from tf1pipe.formats.example.tensors import parse_tensor, try_strings
from tf1pipe.schema.model import LISTS, Field


def has_fixed_size(field: Field, example: Example) -> bool:
    """Whether the record says elsewhere how many values the label has."""
    is_in_tensor = "tensor" in (field.encoding, field.wrapping)
    return is_in_tensor or field.shape is not None or field.in_feature_lists or field.key not in example.features


def with_label(payload: bytes, example: Example, field: Field, values: np.ndarray, texts: dict[str, Values]) -> bytes:
    """``values`` are flat. ``texts`` are other features to replace."""
    if not field.in_feature_lists:
        return replace_features(payload, {field.key: _stored(field, example.features[field.key], values), **texts}, {})
    steps = example.lists[field.key]
    parts = _parts(values, [_size(field, step, values.dtype) for step in steps])
    return replace_features(payload, texts, {field.key: [_stored(field, *pair) for pair in zip(steps, parts)]})


def _stored(field: Field, old: Values, values: np.ndarray) -> Values:
    if field.encoding in LISTS:
        return values.astype(LISTS[field.encoding])
    strings = [bytes(one) for one in old]
    if field.wrapping == "split":
        return [bytes([byte]) for byte in b"".join(_strings(field, [b"".join(strings)], values))]
    if field.wrapping == "tensor":
        inner = [try_strings(one) or [] for one in strings]
        parts = _parts(_strings(field, list(itertools.chain(*inner)), values), list(map(len, inner)))
        return [_string_tensor(one, part) for one, part in zip(strings, parts)]
    if field.wrapping:
        raise DataError(f"a label that is wrapped as {field.wrapping} cannot be written.")
    return _strings(field, strings, values)


def _strings(field: Field, old: list[bytes], values: np.ndarray) -> list[bytes]:
    if field.encoding == "text":
        return [text.encode("utf-8", "surrogateescape") for text in values.tolist()]
    if field.encoding == "tensor":
        parts = _parts(values, [parse_tensor(one).size for one in old])
        return [_number_tensor(one, part) for one, part in zip(old, parts)]
    stored = values if field.dtype_key else values.astype(field.dtype)
    sizes = [len(one) // stored.itemsize for one in old]
    if sum(sizes) != stored.size:
        sizes = [1] * stored.size if field.many else [stored.size]
    return [part.tobytes() for part in _parts(stored, sizes)]


def _size(field: Field, step: Values, dtype: np.dtype) -> int:
    """How many of a label's values one step of a feature list holds."""
    if field.encoding == "raw":
        return sum(len(one) for one in step) // dtype.itemsize
    if field.encoding == "tensor":
        return sum(parse_tensor(bytes(one)).size for one in step)
    return len(step)


def _parts(values: Any, sizes: Sequence[int]) -> list[Any]:
    return [values[end - size : end] for size, end in zip(sizes, itertools.accumulate(sizes))]


def _number_tensor(old: bytes, values: np.ndarray) -> bytes:
    if old.startswith(b"\x93NUMPY"):
        file = io.BytesIO()
        np.save(file, values.reshape(parse_tensor(old).shape))
        return file.getvalue()
    tensor = parse_whole(Tensor, old)
    content: bytes = Tensor(dtype=tensor.dtype, shape=tensor.shape, content=values.tobytes()).SerializeToString()
    return content


def _string_tensor(old: bytes, strings: list[bytes]) -> bytes:
    tensor = parse_whole(Tensor, old)
    content: bytes = Tensor(dtype=tensor.dtype, shape=tensor.shape, string_val=strings).SerializeToString()
    return content
