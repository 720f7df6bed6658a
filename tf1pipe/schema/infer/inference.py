"""Working out a schema from a sample of records, with a reason for each choice."""

from __future__ import annotations

import shlex
from dataclasses import replace
from typing import Any, NamedTuple, Sequence

from tf1pipe.errors import DataError, printable
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.paths import Files, resolve
from tf1pipe.files.sources import Source
from tf1pipe.schema.decode.numpy_ops import missing_key
from tf1pipe.schema.infer import keys
from tf1pipe.schema.infer.class_names import find_class_names
from tf1pipe.schema.infer.geometry import Reading
from tf1pipe.schema.infer.image import find_images, find_masks
from tf1pipe.schema.infer.label import find_label, find_label_text
from tf1pipe.schema.infer.sampling import Sample, take_sample
from tf1pipe.schema.model import LISTS, Field, Schema, split_size
from tf1pipe.schema.overrides import Overrides

_NAMED = 8  # keys of other pictures


class Inference(NamedTuple):
    schema: Schema
    reasons: dict[str, str]  # by part: image, label, class names, ...
    sample: Sample
    unsettled: Reading | None = None  # the picture's key, if the bytes do not tell how to read it

    def settled(self) -> Schema:
        """The schema, or an error that lists the candidates."""
        if self.sample.fault and not self.sample.examples:
            raise self.sample.fault.at(self.sample.fault.place, "'tf1pipe inspect' describes it.")
        if self.unsettled is None:
            return self.schema
        key, fields, reason, _ = self.unsettled
        remedy = "Pass --shape and --dtype (--shape -1 takes the values as they are), or another --image-key."
        if fields:
            listed = "".join(f"\n  {flags_for(field)}" for field in fields)
            remedy = f"Choose one of these; 'tf1pipe show --candidates' draws them side by side:{listed}"
        raise DataError(f"cannot tell how to read {key!r}: {reason}.", remedy, self.sample.place, "ambiguous")

    def with_image(self) -> Schema:
        """The schema, for a job that needs pictures."""
        if self.settled().image is None:
            present = ", ".join(map(repr, self.sample.all_keys()[:40])) or "none"
            remedy = "Name one with --image-key and --shape, or print the values with 'tf1pipe cat'."
            raise DataError(f"no key holds a picture. The keys present are: {present}.", remedy, self.sample.place)
        return self.schema

    def explain(self) -> list[str]:
        """One line for each choice."""
        fields = {"image": self.schema.image, "label": self.schema.label, "masks": self.schema.masks}
        lines = []
        for part, reason in self.reasons.items():
            field = fields.get(part)
            what = f"{field.key!r}, {describe(field)} ({reason})" if field else reason
            lines.append(printable(f"{part}: {f'none ({what})' if part in fields and not field else what}"))
        return lines


def infer_schema(files: Files, **overrides: Any) -> Schema:
    """Work out what the records in ``files`` mean. Where the bytes cannot tell, raise and list the candidates."""
    return infer(resolve(files), Overrides.from_options(overrides)).settled()


def infer(
    sources: Sequence[Source], given: Overrides, limits: Limits = DEFAULT_LIMITS, sample: Sample | None = None
) -> Inference:
    sample = sample or take_sample(sources, limits)
    if not sample.examples:
        return Inference(Schema(), {}, sample)
    sizes = [size for shape in (given.shape, given.label_shape) for size in shape or () if isinstance(size, str)]
    for key in [given.image_key, given.label_key or None, *(split_size(size)[0] for size in sizes)]:
        if key is not None and key not in sample.all_keys():
            raise missing_key(key, sample.examples[0]).at(sample.place, "Pass one of these instead.")
    found = _amend(sample, given) if given.schema else _from_sample(sample, given)
    if given.schema and given.label_map is None:
        return found
    names, reason = find_class_names(sources, limits, sample, found.schema, given.label_map)
    reasons = {**found.reasons, "class names": reason} if reason else found.reasons
    return found._replace(schema=replace(found.schema, class_names=names), reasons=reasons)


def describe(field: Field) -> str:
    """Such as ``raw uint8, height x width x 3``."""
    parts = [field.encoding.upper() if field.is_picture else field.encoding]
    if field.encoding in ("raw", "tensor") or field.dtype != LISTS.get(field.encoding, field.dtype):
        parts[0] += f" {field.dtype}"
    if isinstance(field.shape, tuple) and field.shape:
        parts.append(" x ".join(map(str, field.shape)))
    parts += ["channels first"] * (field.layout == "chw") + ["BGR"] * field.bgr + ["several a record"] * field.many
    return ", ".join(parts)


def flags_for(field: Field) -> str:
    """The flags that select this reading of the picture."""
    flags = ["--image-key", field.key]
    if isinstance(field.shape, tuple):
        flags += ["--shape", ",".join(map(str, field.shape))]
    flags += ["--dtype", str(field.dtype), "--layout", field.layout]
    return printable(" ".join(map(shlex.quote, flags)))


def _from_sample(sample: Sample, given: Overrides) -> Inference:
    readings = find_images(sample, given)
    unsettled = readings[0] if readings and len(readings[0].fields) != 1 else None
    images = [] if unsettled else [replace(reading.fields[0], bgr=bool(given.bgr)) for reading in readings]
    image = images[0] if images else None
    reasons = {"image": readings[0].reason if readings else "no key looks like a picture"}
    if image and not image.is_picture and not given.bgr and given.shape is None:
        reasons["image"] += "; colour is taken as RGB" * _may_be_colour(image)
    label, reasons["label"] = find_label(sample, given, image)
    masks = find_masks(sample, image) if image else None
    if masks:
        reasons["masks"] = "one for each object" if masks.many else "a class for each pixel"
    taken = [field.key for field in (label, masks) if field]
    others = tuple(replace(other, optional=True) for other in images[1:] if other.key not in taken)
    if others:
        reasons["other pictures"] = ", ".join(repr(other.key) for other in others[:_NAMED])
        reasons["other pictures"] += f" and {len(others) - _NAMED} more" * (len(others) > _NAMED)
    numeric = [key for key in sample.all_keys() if sample.kind(key) != "bytes_list" and not sample.in_lists(key)]
    boxes = keys.box_keys(numeric) if image else ()
    if len(boxes) == 1 and not _are_corners(sample, boxes[0]):
        boxes = ()
    if boxes:
        reasons["boxes"] = ", ".join(map(repr, boxes))
    text = find_label_text(sample, label) if label and label.encoding != "text" else None
    return Inference(Schema(image, label, others, masks, boxes, text), reasons, sample, unsettled)


def _are_corners(sample: Sample, key: str) -> bool:
    """TensorFlow Datasets stores corners as fractions. Under the same name, others store x, y, width and height."""
    lists = [values for _, values in sample.values(key)]
    if any(len(values) % 4 or values.max() > 1.01 for values in lists):
        return False
    return all((rows[:, :2] <= rows[:, 2:]).all() for rows in (values.reshape(-1, 4) for values in lists))


def _may_be_colour(image: Field) -> bool:
    return isinstance(image.shape, tuple) and len(image.shape) == 3 and 1 not in image.shape


def _amend(sample: Sample, given: Overrides) -> Inference:
    """A given schema, with the other overrides on top."""
    schema: Schema = given.schema
    image, label, unsettled = schema.image, schema.label, None
    reasons = {"image": "from the schema", "label": "from the schema"}
    if given.image_key is not None and (image is None or image.key != given.image_key):
        reading = find_images(sample, given)[0]
        image, unsettled = (reading.fields[0], None) if len(reading.fields) == 1 else (None, reading)
        reasons["image"] = reading.reason
    if given.label_key is not None and (label is None or label.key != given.label_key):
        label, reasons["label"] = find_label(sample, given, image)
    image = image and _changed(image, shape=given.shape, dtype=given.dtype, layout=given.layout, bgr=given.bgr or None)
    label = label and _changed(label, shape=given.label_shape, dtype=given.label_dtype)
    return Inference(replace(schema, image=image, label=label), reasons, sample, unsettled)


def _changed(field: Field, **changes: Any) -> Field:
    changes = {name: value for name, value in changes.items() if value is not None}
    return replace(field, **changes, dtype_key=None if "dtype" in changes else field.dtype_key)
