"""How the values under one key are stored: as an encoded picture, a tensor, a list, raw bytes or text."""

from __future__ import annotations

from typing import Any, NamedTuple

from tf1pipe.errors import DataError, UsageError
from tf1pipe.files.signatures import sniff_format
from tf1pipe.files.text import is_text, to_text
from tf1pipe.formats.example.conventions import DTYPE
from tf1pipe.formats.example.features import Example
from tf1pipe.formats.example.tensors import try_tensor
from tf1pipe.schema.decode.wrappings import sniff_wrapping, unwrap
from tf1pipe.schema.infer import keys
from tf1pipe.schema.infer.sampling import Sample, commonest
from tf1pipe.schema.model import Field, dtype_name


class Stored(NamedTuple):
    """A field as far as its storage tells, and sampled values of that form with their wrapping removed."""

    field: Field
    values: list[tuple[Example, Any]]


def judge_storage(sample: Sample, key: str, as_numbers: bool = False) -> Stored:
    """With ``as_numbers``, bytes that happen to be text count as raw."""
    kind, values, in_lists = sample.kind(key), sample.values(key), sample.in_lists(key)
    settings: dict[str, Any] = {"in_feature_lists": in_lists, "many": in_lists}
    if kind != "bytes_list":
        return Stored(Field(key, "int64_list" if kind == "unset" else kind, **settings), values)
    if sample.is_split(key):
        return Stored(Field(key, "raw", wrapping="split", **settings), values)
    settings["many"] = in_lists or any(len(step) > 1 for _, step in sample.steps(key))
    dtype_key, dtype = stated_dtype(sample, key)
    if dtype and values and not any(sniff_format(value) for _, value in values) and dtype_key == key + DTYPE:
        return Stored(Field(key, "raw", dtype, dtype_key=dtype_key, **settings), values)
    forms = [_form(value) for _, value in values]
    pictures = [form[:2] for form in forms if sniff_format(form[2])]
    wrapping, encoding = commonest(form[:2] for form in forms) if forms else (None, "text")
    if len(pictures) * 2 >= len(forms) > 0:
        wrapping, encoding = commonest(pictures)
    elif encoding in ("raw", "text"):
        # Some raw pictures are text by chance, but text is never raw by chance.
        plain = as_numbers and not wrapping or any(form[:2] == (None, "raw") for form in forms) and not wrapping
        if plain or wrapping and any(form[:2] == (None, "raw") for form in forms[:1]):
            raw = [(one, value) for one, value in values if not sniff_format(value)]
            return Stored(Field(key, "raw", dtype, dtype_key=dtype_key, **settings), raw)
    alike: list[tuple[Example, Any]] = [
        (one, form[2]) for (one, _), form in zip(values, forms) if form[:2] == (wrapping, encoding)
    ]
    if encoding == "tensor":
        alike = [(one, try_tensor(value)) for one, value in alike]
        dtype, dtype_key = alike[0][1].dtype.name, None
    elif encoding != "raw":
        dtype = dtype_key = None
    return Stored(Field(key, encoding, dtype, wrapping=wrapping, dtype_key=dtype_key, **settings), alike)


def stated_dtype(sample: Sample, key: str) -> tuple[str | None, str | None]:
    """The key that names the dtype of ``key``, and that dtype."""
    for other in keys.size_keys("dtype", key, sample.all_keys()):
        names = [value for _, value in sample.values(other) if isinstance(value, bytes)]
        if names and (other == key + DTYPE or not keys.names_label(key) and not keys.names_mask(key)):
            name = to_text(commonest(names))
            try:
                # NumPy also knows one-letter codes, and takes "float" for 64 bits where TensorFlow means 32.
                if name == "bool" or name[-1:].isdigit():
                    return other, dtype_name(name)
            except UsageError:
                continue
    return None, None


def _form(value: bytes) -> tuple[str | None, str, bytes]:
    """The wrapping, the encoding, and the bytes inside the wrapping."""
    wrapping = None if sniff_format(value) else sniff_wrapping(value)
    try:
        inner = unwrap(value, wrapping) if wrapping else value
    except DataError:
        wrapping, inner = None, value
    picture, tensor = sniff_format(inner), try_tensor(inner)
    if picture or tensor is not None and tensor.dtype != object:
        return wrapping, picture or "tensor", inner
    # Short words and identifiers are valid base64 too, and so is a flat grey picture.
    if wrapping and len(value) >= 64 and len(set(value)) > 4:
        return wrapping, "raw", inner
    return None, "text" if is_text(value) and value.strip() else "raw", value
