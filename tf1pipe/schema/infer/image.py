"""Which keys hold pictures and masks."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.files.signatures import sniff_format
from tf1pipe.files.text import to_text
from tf1pipe.schema.decode.numpy_ops import read_values
from tf1pipe.schema.infer import keys
from tf1pipe.schema.infer.dtypes import judge_label_dtype
from tf1pipe.schema.infer.geometry import Reading, read_geometry, shaped_fields
from tf1pipe.schema.infer.sampling import Sample, commonest
from tf1pipe.schema.infer.smoothness import Pixels, is_smooth
from tf1pipe.schema.infer.storage_forms import Stored, judge_storage
from tf1pipe.schema.model import LISTS, Field
from tf1pipe.schema.overrides import Overrides

_FEWEST_PIXELS = 16  # of a mask
_MOST_KEYS = 16  # whose pixels are judged
_WRAPPINGS = {
    "base64": "base64 text",
    "repr": "the printed form of a bytes object, as str() gives it",
    "split": "a string for each byte",
}


def find_images(sample: Sample, given: Overrides) -> list[Reading]:
    """A reading for each key that holds pictures, the main one first."""
    if given.image_key is not None:
        return [_read_key(sample, given.image_key, given)]
    readings: list[Reading] = []
    insisted = given.shape is not None or given.dtype is not None
    series: dict[tuple[str, int], Reading] = {}  # numbered keys of one size, such as the frames of a film
    for key, size, is_judged in _possible_keys(sample, given):
        name = re.sub(r"\d+", "0", key), size
        if not is_judged and name not in series:
            continue
        reading = _read_key(sample, key, Overrides() if readings else given)
        if name in series and len(reading.fields) != 1:
            reading = series[name]._replace(key=key, fields=[replace(series[name].fields[0], key=key)])
        if name in series or _is_picture(sample, key, reading) or insisted and not readings:
            readings.append(reading)
            if len(reading.fields) == 1:
                series.setdefault(name, reading)
    settled = [reading for reading in readings if len(reading.fields) == 1]
    # A key that is called a picture and cannot be read must not be passed over for a lesser one.
    if readings and (not settled or readings[0] is not settled[0] and keys.names_image(readings[0].key)):
        return readings[:1]
    return settled


def find_masks(sample: Sample, image: Field) -> Field | None:
    for key in sorted(sample.all_keys(), key=lambda key: not keys.names_mask(key)):
        if key != image.key and (keys.names_mask(key) or keys.names_label(key)):
            field = per_pixel_field(sample, key, image)
            if field:
                return replace(field, many=field.many or keys.is_per_object(key), optional=True)
    return None


def per_pixel_field(sample: Sample, key: str, image: Field) -> Field | None:
    """The field for ``key`` if it holds a value for each pixel of the picture, or that for each object."""
    field, values = judge_storage(sample, key)
    if field.is_picture or not values:
        return field if values else None
    if field.encoding in LISTS and max(len(value) for _, value in values) < _FEWEST_PIXELS:
        return None
    sizes = _picture_sizes(sample, image)
    if field.encoding == "tensor":
        return field if values[0][1].shape[:2] in sizes.values() else None
    if field.encoding == "raw" and not field.dtype_key:
        field = replace(field, dtype=judge_label_dtype([value for _, value in values]))
    own = [one.shape for one in shaped_fields(sample, field) + shaped_fields(sample, image)]
    fixed = list(set(sizes.values()))
    for shape in own + (fixed if len(fixed) == 1 else []):
        options = [shape[:2], (-1, *shape[:2])] if isinstance(shape, tuple) else [shape]
        for option in options[: 1 + (keys.is_per_object(key) and field.encoding in LISTS)][::-1]:
            for dtype in dict.fromkeys([field.dtype, "uint8"] if field.encoding == "raw" else [field.dtype]):
                candidate = replace(field, shape=option, dtype=dtype)
                if field.encoding != "text" and _covers(candidate, sample, sizes):
                    return candidate
    return None


def _covers(field: Field, sample: Sample, sizes: dict[int, tuple[int, ...]]) -> bool:
    for at, size in sizes.items():
        try:
            masks = read_values(replace(field, optional=True), sample.examples[at])
        except DataError:
            return False
        if masks:
            return len(size) == 2 and min(size) >= 4 and size in (masks[0].shape[:2], masks[0].shape[-2:])
    return False


def _picture_sizes(sample: Sample, image: Field) -> dict[int, tuple[int, ...]]:
    sizes = {}
    for at, example in enumerate(sample.examples[:16]):
        try:
            sizes[at] = read_values(image, example)[0].shape[:2]
        except (DataError, IndexError):
            continue
    return sizes


def _possible_keys(sample: Sample, given: Overrides) -> list[tuple[str, int, bool]]:
    """Likeliest first: each key, its longest value's length, and whether it is worth judging on its own."""
    lengths, judged = {}, set()
    for key in sample.all_keys():
        values = [value for _, value in sample.values(key)[:8]]
        encoded = any(isinstance(value, bytes) and sniff_format(value) for value in values)
        is_label = key == given.label_key or keys.names_label(key) and not encoded
        longest = max(map(len, values), default=0)
        least = 1 if keys.names_image(key) and sample.kind(key) == "bytes_list" else 4
        if longest >= least and not is_label and not keys.describes_another(key):
            lengths[key] = longest
            judged.update([key] * encoded)
    ordered = keys.by_image_likeness(lengths)
    judged.update(
        sorted(ordered, key=lambda key: -lengths[key])[:_MOST_KEYS], filter(keys.names_image, ordered[:_MOST_KEYS])
    )
    if given.shape is not None or given.dtype is not None:
        ordered.sort(key=lambda key: (not keys.names_image(key), -lengths[key] * (not keys.names_image(key))))
    masks = [key for key in ordered if keys.names_mask(key) or keys.names_label(key)]
    return [(key, lengths[key], key in judged) for key in [key for key in ordered if key not in masks] or masks]


def _read_key(sample: Sample, key: str, given: Overrides) -> Reading:
    told = given.shape is not None or given.dtype is not None or given.image_key is not None
    stored = judge_storage(sample, key)
    if stored.field.encoding == "text" or stored.field.wrapping and stored.field.encoding == "raw":
        # Pixels can be printable by chance. If they fit their shape as they are, they are not text.
        plain = Stored(replace(stored.field, encoding="raw", wrapping=None), sample.values(key))
        reading = read_geometry(sample, plain, given) if plain.values else Reading(key, [], "", "none")
        one_byte = reading.fits and len(reading.fields) == 1 and reading.fields[0].dtype == "uint8"
        if stored.field.encoding == "text":
            return reading if told or reading.fits and keys.names_image(key) else Reading(key, [], "text", "text")
        if one_byte and not read_geometry(sample, stored, given).fits:
            stored = plain
    field = stored.field
    if field.is_picture:
        reading = Reading(key, [_with_raw_fallback(sample, field)], _picture_reason(field, given), "stated")
    elif stored.values:
        reading = read_geometry(sample, stored, given)
    else:
        reading = Reading(key, [], "it is empty in every sampled record", "none")
    wrapped = f"the writer stored {_WRAPPINGS[field.wrapping]}; " if field.wrapping else ""
    return reading._replace(reason=wrapped + reading.reason + _format_conflict(sample, field))


def _with_raw_fallback(sample: Sample, field: Field) -> Field:
    """Give an encoded field a shape if some records hold raw pixels under the same key."""
    raw = [(one, value) for one, value in sample.values(field.key) if not sniff_format(value)]
    if raw and not field.wrapping:
        reading = read_geometry(sample, Stored(replace(field, encoding="raw"), raw), Overrides())
        if reading.fits and len(reading.fields) == 1:
            return replace(reading.fields[0], encoding=field.encoding)
    return field


def _picture_reason(field: Field, given: Overrides) -> str:
    ignored = "; the picture's own shape and dtype are used" if given.shape or given.dtype or given.layout else ""
    return f"its leading bytes are those of {field.encoding.upper()}{ignored}"


def _format_conflict(sample: Sample, field: Field) -> str:
    key = field.key.rpartition("/")[0] + "/format" if "/" in field.key else "format"
    declared = [to_text(value).lower() for _, value in sample.values(key) if isinstance(value, bytes)]
    name = commonest(declared).replace("jpg", "jpeg").lstrip(".") if declared else field.encoding
    return "" if name == field.encoding else f"; {key!r} says {name[:20]!r}, but the bytes decide"


def _is_picture(sample: Sample, key: str, reading: Reading) -> bool:
    """Tables, text and embeddings are not pictures, whatever their length."""
    if reading.evidence == "text":
        return False
    if reading.fields and reading.fields[0].is_picture:
        return True
    if keys.names_other_data(key):
        return False
    if keys.names_image(key):
        return sample.kind(key) == "bytes_list" or reading.evidence != "none" or len(sample.values(key)[0][1]) >= 64
    if reading.fits:
        field = reading.fields[0]
        has_sides = isinstance(field.shape, tuple) and len(set(field.shape_keys)) > 1
        return has_sides or _has_picture_shape(sample, field)
    clear = len(reading.fields) == 1
    return reading.evidence == "pixels" and (clear or sample.kind(key) == "bytes_list")


def _has_picture_shape(sample: Sample, field: Field) -> bool:
    """A matrix with no other sign of being a picture must at least be smooth."""
    try:
        array = np.asarray(read_values(field, sample.values(field.key)[0][0])[0])
    except DataError:
        return False
    if array.ndim == 3 and array.shape[2] <= 4 and min(array.shape[:2]) >= 4:
        return True
    if array.ndim not in (2, 3) or min(array.shape[:2]) < 4 or array.dtype.kind == "c":
        return False
    return is_smooth(Pixels([array]), array.shape[1], array.size // (array.shape[0] * array.shape[1]))
