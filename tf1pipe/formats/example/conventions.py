"""The keys under which tf1pipe stores pictures, labels and arrays. Stored data depends on them."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple

import numpy as np

from tf1pipe.errors import UsageError
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.formats.example.features import Values
from tf1pipe.formats.pictures.decoding import open_picture

RAW_IMAGE, RAW_LABEL = "image_raw", "label"
ENCODED_IMAGE, ENCODED_LABEL = "image/encoded", "image/class/label"
RAW_SIZES, ENCODED_SIZES = ("height", "width", "depth"), ("image/height", "image/width", "image/channels")
DTYPE, SHAPE = "/dtype", "/shape"  # added to the key of an array that is stored as raw bytes


class WholeArray(NamedTuple):
    """Marks a vector as one array with its dtype, as opposed to a list of values."""

    array: np.ndarray


def to_features(record: Mapping[str, Any], limits: Limits = DEFAULT_LIMITS) -> dict[str, Values]:
    """Store a dictionary of plain or NumPy values. ``image`` and ``label`` get the conventional keys."""
    image = record.get("image")
    features: dict[str, Values] = {}
    if isinstance(image, (bytes, bytearray)):
        picture = open_picture(bytes(image), limits)
        features = _sizes(ENCODED_SIZES, picture.shape)
        features.update({ENCODED_IMAGE: [picture.data], "image/format": [picture.format.encode()]})
    elif image is not None:
        image = _numeric("image", image)
        features = _raw(RAW_IMAGE, image)
        if image.ndim in (2, 3):
            features.update(_sizes(RAW_SIZES, (*image.shape, 1)))
    label_key = ENCODED_LABEL if ENCODED_IMAGE in features else RAW_LABEL
    for key, value in record.items():
        if not isinstance(key, str):
            raise UsageError(f"a feature's key must be a string, not {key!r}.")
        if key == "image" or value is None:
            continue
        for name, values in _store(label_key if key == "label" else key, value).items():
            if name in features and not np.array_equal(features[name], values):
                raise UsageError(f"{key!r} would replace {name!r}, which describes another value. Use another key.")
            features[name] = values
    return features


def described_array(features: Mapping[str, Values], key: str) -> np.ndarray | None:
    """The array under ``key``, if its dtype and shape are stored beside it and fit."""
    if key + DTYPE not in features or key + SHAPE not in features:
        return None
    try:
        (data,), (name,) = features[key], features[key + DTYPE]  # type: ignore[misc]
        dtype = np.dtype(name.decode())
        return (
            np.frombuffer(data, dtype).reshape(np.asarray(features[key + SHAPE])).copy()
            if dtype.kind in "biufc"
            else None
        )
    except (AttributeError, TypeError, ValueError, SyntaxError):
        return None


def _store(key: str, value: Any) -> dict[str, Values]:
    if isinstance(value, WholeArray):
        return _raw(key, _numeric(key, value.array))
    if isinstance(value, np.ndarray) and value.dtype.kind in "OSU" and value.ndim <= 1:
        value = value.tolist()
    items = value if isinstance(value, (list, tuple)) else [value]
    if items and all(isinstance(item, (str, bytes, bytearray)) for item in items):
        return {key: [i.encode("utf-8", "surrogateescape") if isinstance(i, str) else bytes(i) for i in items]}
    array = _numeric(key, value)
    is_numpy = isinstance(value, (np.ndarray, np.generic))
    if array.ndim <= 1:
        if not array.size and not is_numpy:
            return {key: ()}
        # A list feature holds int64 or float32. Whatever those would change is stored as raw bytes.
        if array.dtype.kind in "biu" and (array.dtype != np.uint64 or (array < np.uint64(1 << 63)).all()):
            return {key: array.astype(np.int64).ravel()}
        if array.dtype.kind == "f" and (array.dtype.itemsize <= 4 or not is_numpy):
            return {key: array.astype(np.float32).ravel()}
    return _raw(key, array)


def _numeric(key: str, value: Any) -> np.ndarray:
    try:
        array = np.asarray(value)
    except (ValueError, Warning):
        array = np.empty(0, object)
    if array.dtype.kind not in "biufc":
        raise UsageError(f"{key!r} cannot be stored: pass numbers, text, bytes or a regular array, not {value!r:.60}.")
    return array


def _raw(key: str, array: np.ndarray) -> dict[str, Values]:
    data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return {key: [data], key + DTYPE: [array.dtype.name.encode()], key + SHAPE: np.array(array.shape, np.int64)}


def _sizes(keys: tuple[str, ...], sizes: tuple[int, ...]) -> dict[str, Values]:
    return {key: np.array([size], np.int64) for key, size in zip(keys, sizes)}
