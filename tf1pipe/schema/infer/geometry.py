"""The dtype, shape and layout of pixels that are not encoded: from keys where they exist, else from the pixels."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.formats.example.conventions import SHAPE
from tf1pipe.formats.example.features import Example
from tf1pipe.schema.decode.numpy_ops import element_count, stored_shape
from tf1pipe.schema.infer import keys, smoothness
from tf1pipe.schema.infer.dtypes import judge_dtype
from tf1pipe.schema.infer.sampling import Sample, commonest
from tf1pipe.schema.infer.storage_forms import Stored
from tf1pipe.schema.model import Field
from tf1pipe.schema.overrides import Overrides

_WIDTHS = (1, 2, 4, 8)
_LAYOUT_NOTES = {
    None: "; channels assumed interleaved",
    "hwc": "",
    "chw": "; the pixels are smooth only as colour planes",
    "either": "; the pixels could be colour planes or interleaved",
}


class Reading(NamedTuple):
    """The ways to read a key as a picture. If the evidence is clear there is one."""

    key: str
    fields: list[Field]
    reason: str
    evidence: str  # stated (by keys or the user), unfit (stated, but the values do not fit), pixels, text or none

    @property
    def fits(self) -> bool:
        return self.evidence == "stated"


def read_geometry(sample: Sample, stored: Stored, given: Overrides) -> Reading:
    field = stored.field
    if given.dtype and field.encoding != "tensor":
        field = replace(field, dtype=given.dtype, dtype_key=None)
    values = _Values(field, stored.values, given)
    if given.shape is not None:
        return values.with_given_shape()
    if field.encoding == "tensor" and stored.values[0][1].ndim >= 2:
        return values.as_tensor()
    shaped = shaped_fields(sample, field)
    for candidate in shaped:
        reading = values.with_stored_shape(candidate)
        if reading:
            return reading
    # Sizes that fit nothing describe the picture before it was resized, or the records are at fault.
    reading = values.from_pixels()
    if shaped and (reading.evidence == "none" or len(reading.fields) > 1):
        return Reading(
            field.key, [shaped[0]], f"shape from {_listed(shaped[0])}, which the sampled values do not fit", "unfit"
        )
    unfit = f"; the sizes in {_listed(shaped[0])} do not fit" if shaped else ""
    return reading._replace(reason=reading.reason + unfit)


def shaped_fields(sample: Sample, field: Field) -> list[Field]:
    """The field with each shape that other keys may state for it, likeliest first."""
    names = [key for key in sample.all_keys() if not sample.in_lists(key)]
    if field.key + SHAPE in names:
        return [replace(field, shape=field.key + SHAPE)]
    found = {role: keys.size_keys(role, field.key, names)[:2] for role in ("height", "width", "channels", "shape")}
    shapes: list[Any] = list(itertools.product(found["height"], found["width"], found["channels"]))
    shapes += itertools.product(found["height"], found["width"])
    fields = [replace(field, shape=shape) for shape in shapes]
    for key in found["shape"]:
        fields += [replace(field, shape=key, shape_dtype=dtype) for dtype in ("int32", "int64", "int16")]
        fields.append(replace(field, shape=(key, key)))
    return [one for one in fields if any(_shape_in(one, example) for example in sample.examples)]


def _shape_in(field: Field, example: Example) -> tuple[int, ...] | None:
    try:
        shape = stored_shape(field, example.features)
    except DataError:
        return None
    return shape if (len(shape) >= 2 or field.shape == field.key + SHAPE) and 0 not in shape else None


def _listed(field: Field) -> str:
    return ", ".join(map(repr, dict.fromkeys(field.shape_keys)))


class _Values:
    """The sampled values of one key, and the ways to read them."""

    def __init__(self, field: Field, values: list[tuple[Example, Any]], given: Overrides) -> None:
        self.field, self.values, self.given = field, values, given
        self._shapes: dict[Any, tuple[int, ...] | None] = {}
        self.is_bytes = field.encoding == "raw"
        self.dtype_is_known = not self.is_bytes or bool(given.dtype or field.dtype_key)
        # The lengths of values count bytes for raw data, and numbers otherwise.
        self.widths = (np.dtype(field.dtype).itemsize if self.is_bytes else 1,) if self.dtype_is_known else _WIDTHS

    def with_given_shape(self) -> Reading:
        field = replace(self.field, shape=self.given.shape, layout=self.given.layout or "hwc")
        if self.dtype_is_known or not self.values:
            return Reading(self.field.key, [field], "shape as given", "stated")
        if -1 in self.given.shape:
            return Reading(
                self.field.key, [field], "shape as given; uint8 assumed, since a -1 fits any dtype", "stated"
            )
        ratio, fitting = self._ratio(field)
        if ratio not in _WIDTHS:
            return Reading(self.field.key, [field], "shape as given", "unfit")
        dtypes = judge_dtype([value for _, value in fitting], [ratio])
        return Reading(self.field.key, [replace(field, dtype=dtype) for dtype in dtypes], "shape as given", "stated")

    def as_tensor(self) -> Reading:
        planar = self.given.layout == "chw" or not self.given.layout and _is_channels_first(self.values[0][1].shape)
        field = replace(self.field, layout="chw" if planar else "hwc")
        return Reading(self.field.key, [field], "a serialised tensor states its own dtype and shape", "stated")

    def with_stored_shape(self, field: Field) -> Reading | None:
        ratio, fitting = self._ratio(field)
        if not ratio:
            return None
        rank = len(_shape_in(field, fitting[0][0]) or ())
        exact = rank != 2 or field.shape == field.key + SHAPE
        widths = [w for w in self.widths if ratio == w or not exact and ratio % w == 0 and ratio // w <= 16]
        widths = [width for width in widths if ratio // width <= 4] or widths
        if not widths:
            return None
        dtypes = self._dtypes([value for _, value in fitting], widths)
        if not exact and self.is_bytes and not self.dtype_is_known and ratio == 2 * np.dtype(dtypes[0]).itemsize:
            # Two channels are rare: one value of twice the width, or four of half, is as likely.
            rivals = [width for width in widths if 2 * width != ratio]
            dtypes += [dtype for width in rivals for dtype in self._dtypes([value for _, value in fitting], [width])]
        fields, reason = [], f"shape from {_listed(field)}"
        for dtype in dtypes:
            typed = replace(field, dtype=dtype)
            channels = ratio // (np.dtype(dtype).itemsize if self.is_bytes else 1)
            if not exact and self._mixes_grey_and_colour(typed) and isinstance(field.shape, tuple):
                fields.append(replace(typed, shape=(*field.shape, -1)))
                note = "; grey and colour pictures are mixed"
                continue
            arranged, note = self._arrange(typed, fitting, channels)
            fields += arranged
        if not self.dtype_is_known and (ratio not in (1, 3) or dtypes != ["uint8"]):
            reason += f"; {ratio} bytes a {'value' if exact else 'pixel'}, which read as {' or '.join(dtypes)}"
        return Reading(self.field.key, fields, reason + note, "stated")

    def from_pixels(self) -> Reading:
        sizes = [_length(value) for _, value in self.values]
        size = commonest(sizes)
        values = [value for _, value in self.values if _length(value) == size]
        widths = [width for width in self.widths if size % width == 0]
        if len(values) * 2 <= len(sizes) or not widths:
            return Reading(
                self.field.key,
                [],
                "no shape is stored, and the values differ in length or do not fit the dtype",
                "none",
            )
        dtypes = self._dtypes(values, widths)
        seen, plain, clear = [], [], len(dtypes) == 1
        for dtype in dtypes:
            pixels = smoothness.Pixels([self._array(value, dtype) for value in values])
            found, sure = smoothness.find_arrangements(pixels)
            if self.given.layout:
                found = [one for one in found if one.layout == self.given.layout] or found
            clear = clear and sure
            seen += [replace(self.field, dtype=dtype, shape=one.shape, layout=one.layout) for one in found[:3]]
            for one in smoothness.plain_arrangements(pixels.size)[: 6 // len(dtypes)]:
                plain.append(replace(self.field, dtype=dtype, shape=one.shape, layout=one.layout))
        if seen and clear:
            return Reading(
                self.field.key, seen[:1], "no shape is stored; the pixels are smooth in this arrangement only", "pixels"
            )
        fields = list(dict.fromkeys(seen + plain))[:8]
        if len(fields) == 1:
            fields.append(replace(fields[0], shape=(-1,), layout="hwc"))
        return Reading(
            self.field.key, fields, "no shape is stored, and the pixels do not settle it", "pixels" if seen else "none"
        )

    def _dtypes(self, values: list[Any], widths: list[int]) -> list[Any]:
        return [self.field.dtype] if self.dtype_is_known else judge_dtype(values, widths)

    def _array(self, value: Any, dtype: str | None) -> np.ndarray:
        return np.frombuffer(value, dtype) if self.is_bytes else value

    def _shape(self, field: Field, example: Example) -> tuple[int, ...] | None:
        key = field.shape, field.shape_dtype, id(example)
        if key not in self._shapes:
            self._shapes[key] = _shape_in(field, example)
        return self._shapes[key]

    def _ratios(self, field: Field) -> list[float]:
        shapes = [self._shape(field, example) for example, _ in self.values]
        counts = [0 if shape is None else element_count(shape) for shape in shapes]
        return [_length(value) / count if count else 0 for (_, value), count in zip(self.values, counts)]

    def _ratio(self, field: Field) -> tuple[int, list[tuple[Example, Any]]]:
        """The usual length of a value for each element of the shape, and the values that have it."""
        ratios = self._ratios(field)
        whole = [int(ratio) for ratio in ratios if ratio and ratio % 1 == 0]
        if len(whole) * 3 < len(ratios) or not whole:
            return 0, []
        usual = commonest(whole)
        return usual, [pair for pair, ratio in zip(self.values, ratios) if ratio == usual]

    def _mixes_grey_and_colour(self, field: Field) -> bool:
        return field.dtype == "uint8" and {1, 3} <= set(self._ratios(field)) and self.given.layout != "chw"

    def _arrange(self, field: Field, fitting: list[tuple[Example, Any]], extra: int) -> tuple[list[Field], str]:
        """Settle the layout. ``extra`` is the number of channels that the stored shape leaves out."""
        first = _shape_in(field, fitting[0][0]) or ()
        sizes: Any = field.shape
        if isinstance(sizes, str):
            own = sizes == field.key + SHAPE and field.dtype_key  # as the Writer stores it: always channels last
            told = (
                self.given.layout == "chw" and len(first) >= 3 and (first[-1] > 4 or first[-3] <= 4 or len(first) > 3)
            )
            if told or not self.given.layout and not own and _is_channels_first(first):
                return [replace(field, layout="chw")], "; channels come first"
            if len(first) not in (2, 3) or own and not self.given.layout:
                return [field], ""
            sizes = tuple(f"{sizes}[{at}]" for at in range(len(first)))
        sizes = (*sizes, extra) if extra > 1 else sizes
        height, width, channels = (*first, extra)[:3]
        alike = [value for example, value in fitting if self._shape(field, example) == first]
        pixels = smoothness.Pixels([self._array(value, field.dtype) for value in alike])
        judged = smoothness.judge_layout(pixels, height, width, channels)
        is_turned = not judged and smoothness.judge_layout(pixels, width, height, channels) == "chw"
        if is_turned and smoothness.sides_are_swapped(pixels, height, width, 1):
            judged = "chw"
        chosen = self.given.layout or judged or "hwc"
        layouts = ["chw", "hwc"] if chosen == "either" else [chosen]
        note = "" if self.given.layout or channels == 1 else _LAYOUT_NOTES[judged]
        is_swapped = smoothness.sides_are_swapped(pixels, height, width, 1 if layouts[0] == "chw" else channels)
        if is_swapped:
            sizes = (sizes[1], sizes[0], *sizes[2:])
            note += "; the rows line up only with height and width swapped"
        as_stated = replace(field, shape=sizes) if is_swapped or extra > 1 or len(layouts) > 1 else field
        as_planes = replace(field, shape=(sizes[2], *sizes[:2]), layout="chw") if len(sizes) == 3 else as_stated
        return [as_planes if layout == "chw" else as_stated for layout in layouts], note


def _length(value: Any) -> int:
    return len(value) if isinstance(value, bytes) else int(value.size)


def _is_channels_first(shape: tuple[int, ...]) -> bool:
    return len(shape) >= 3 and shape[-3] in (1, 3, 4) and min(shape[-2:]) > 4
