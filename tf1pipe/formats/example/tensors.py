"""Arrays that carry their own dtype and shape: ``tf.io.serialize_tensor`` and ``numpy.save`` bytes."""

from __future__ import annotations

import io
import re
import warnings
from typing import IO

import numpy as np
from google.protobuf.message import DecodeError

from tf1pipe.errors import DataError
from tf1pipe.formats.example.messages import Tensor, parse_whole

_DTYPES = {
    1: "float32",
    2: "float64",
    3: "int32",
    4: "uint8",
    5: "int16",
    6: "int8",
    9: "int64",
    10: "bool",
    17: "uint16",
    19: "float16",
    22: "uint32",
    23: "uint64",
}
_LISTED = {"float32": "float_val", "float64": "double_val", "int64": "int64_val", "bool": "bool_val"}
_STRING = 7
_START = re.compile(rb"(?s)\x08.\x12|\x93NUMPY")


def parse_tensor(data: bytes) -> np.ndarray:
    array = try_tensor(data)
    if array is None:
        raise DataError(f"holds {len(data)} bytes that are not a whole serialised tensor.")
    return array


def try_tensor(data: bytes) -> np.ndarray | None:
    """The array, or None if the bytes are not exactly one serialised array. Strings come as an object array."""
    if not _START.match(data):
        return None
    try:
        return _from_npy(data) if data[0] == 0x93 else _from_proto(data)
    except (DecodeError, KeyError, ValueError, OverflowError):
        return None


def _from_proto(data: bytes) -> np.ndarray | None:
    tensor = parse_whole(Tensor, data)
    tensor.DiscardUnknownFields()
    shape = [dim.size for dim in tensor.shape.dim]
    if tensor.ByteSize() != len(data) or min(shape, default=0) < 0:
        return None
    if tensor.dtype == _STRING:
        return np.array(list(tensor.string_val), object).reshape(shape)
    dtype = _DTYPES[tensor.dtype]
    listed = getattr(tensor, _LISTED.get(dtype, "int_val"))
    values = np.array(listed[:]).astype(dtype) if listed else np.frombuffer(tensor.content, dtype)
    return values.reshape(shape)


def read_npy_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """The shape, whether the order is Fortran's, and the dtype. Raises ValueError."""
    try:
        version = np.lib.format.read_magic(file)
        read = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            shape, fortran, dtype = read(file)
    except Exception as error:  # NumPy hands the header to Python's own parser, which has many ways to fail
        raise ValueError(f"its header cannot be read: {error!s:.80}") from None
    if min(shape, default=0) < 0:
        raise ValueError(f"its shape is {shape}")
    return shape, fortran, dtype


def _from_npy(data: bytes) -> np.ndarray | None:
    file = io.BytesIO(data)
    shape, fortran, dtype = read_npy_header(file)
    if dtype.kind not in "biufc":
        return None
    # Viewing the bytes, unlike numpy.load, takes no memory on the header's word.
    array = np.frombuffer(data, dtype, offset=file.tell()).reshape(shape, order="F" if fortran else "C")
    return array.astype(dtype.newbyteorder("="), copy=False)
