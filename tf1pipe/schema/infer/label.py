"""Which key holds the label, and how it is stored."""

from __future__ import annotations

from dataclasses import replace

from tf1pipe.files.text import is_text
from tf1pipe.formats.example.conventions import SHAPE
from tf1pipe.schema.infer import keys
from tf1pipe.schema.infer.dtypes import judge_label_dtype
from tf1pipe.schema.infer.image import per_pixel_field
from tf1pipe.schema.infer.sampling import Sample
from tf1pipe.schema.infer.storage_forms import judge_storage
from tf1pipe.schema.model import LISTS, Field
from tf1pipe.schema.overrides import Overrides

_LONGEST_LIST = 100  # of labels; a longer one of fixed length is an array


def find_label(sample: Sample, given: Overrides, image: Field | None) -> tuple[Field | None, str]:
    """The label's field, and the reason for it."""
    if given.label_key == "":
        return None, "as asked"
    named = keys.label_keys(key for key in sample.all_keys() if image is None or key != image.key)
    # Some converters write every usual key, and leave empty those that they have no use for.
    named.sort(key=lambda key: not sample.values(key))
    key = given.label_key if given.label_key is not None else named[0] if named else None
    if key is None:
        return None, "no key has a usual name for one; --label-key names it"
    reason = "as asked" if given.label_key else "by its name"
    if not given.label_key and len(named) > 1:
        others = [other for other in named[1:] if not keys.names_text(other)]
        reason += f", ahead of {', '.join(map(repr, others[:3]))}" if others else ""
    told = given.label_dtype is not None or given.label_shape is not None
    planes = per_pixel_field(sample, key, image) if image and not told else None
    if planes:
        return planes, reason + "; it holds a value for each pixel"
    field, note = _read_key(sample, key, given, told)
    return field, reason + note


def find_label_text(sample: Sample, label: Field) -> str | None:
    """A text key that names the label."""
    found = []
    for key in sample.all_keys():
        values = [value for _, value in sample.values(key)]
        is_name = keys.names_text(key) and keys.names_label(key) and key != label.key
        alike = keys.is_per_object(key) == keys.is_per_object(label.key)
        if is_name and alike and sample.kind(key) == "bytes_list" and all(map(is_text, values)):
            found.append(key)
    own = set(keys.words(label.key))
    found = [key for key in found if {"coarse", "fine"} & set(keys.words(key)) <= own | {"fine"}]
    return min(found, key=lambda key: len(own ^ set(keys.words(key))), default=None)


def _read_key(sample: Sample, key: str, given: Overrides, told: bool) -> tuple[Field, str]:
    field, values = judge_storage(sample, key, as_numbers=told)
    note = ""
    if field.encoding == "raw" and not told and not field.dtype_key and field.wrapping != "split":
        texts = [value for _, value in sample.values(key)]
        # Long names can pass for base64, and names in an old encoding are not UTF-8.
        if field.wrapping or all(min(text) >= 9 for text in texts) and len(set(map(len, texts))) > 1:
            field = replace(field, encoding="text", dtype=None, wrapping=None)
    if field.encoding == "raw" and not field.dtype_key and not given.label_dtype and values:
        field = replace(field, dtype=_raw_dtype([value for _, value in values], given))
        note = f"; its raw bytes read as {field.dtype}"
    if given.label_dtype and field.encoding in ("raw", *LISTS):
        field = replace(field, dtype=given.label_dtype, dtype_key=None)
    counts = {len(example.features.get(key, ())) for example in sample.examples if key in example.features}
    if given.label_shape is not None:
        return replace(field, shape=given.label_shape), note
    if key + SHAPE in sample.all_keys() and field.encoding != "text":
        return replace(field, shape=key + SHAPE), note
    if field.encoding in LISTS and len(counts) == 1 and min(counts) > _LONGEST_LIST and not keys.is_per_object(key):
        return replace(field, shape=(-1,)), note
    many = field.many or keys.is_per_object(key) or counts != {1}
    return replace(field, many=many, optional=keys.is_per_object(key)), note


def _raw_dtype(values: list[bytes], given: Overrides) -> str:
    """A given shape fixes the width, and then only the kind of number is open."""
    judged = judge_label_dtype(values)
    shape = given.label_shape
    if shape is None or not all(isinstance(size, int) and size > 0 for size in shape):
        return judged
    width = len(values[0])
    for size in shape:
        width //= size
    if width not in (1, 2, 4, 8) or judged.endswith(str(8 * width)):
        return judged
    return "uint8" if width == 1 else f"int{8 * width}"
