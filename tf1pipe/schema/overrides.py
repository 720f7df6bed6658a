"""What the user says about the records, which inference then takes as given."""

from __future__ import annotations

import dataclasses
import os
import re
from dataclasses import dataclass
from typing import Any

from tf1pipe.errors import UsageError
from tf1pipe.schema.model import Schema, checked_shape, dtype_name


@dataclass(frozen=True)
class Overrides:
    schema: Any = None  # a Schema, or the path of a saved one
    image_key: str | None = None
    label_key: str | None = None  # "" for no label
    shape: Any = None
    dtype: Any = None
    layout: str | None = None
    label_dtype: Any = None
    label_shape: Any = None
    bgr: bool = False
    label_map: Any = None

    def __post_init__(self) -> None:
        def put(name: str, value: Any) -> None:
            object.__setattr__(self, name, value)

        for name in ("shape", "label_shape"):
            if getattr(self, name) is not None:
                put(name, parse_shape(getattr(self, name)))
        for name in ("dtype", "label_dtype"):
            if getattr(self, name) is not None:
                put(name, dtype_name(getattr(self, name)))
        if self.layout is not None:
            put("layout", str(self.layout).lower())
            if self.layout not in ("hwc", "chw"):
                raise UsageError(f"layout must be hwc or chw, not {self.layout!r}.")
            if self.layout == "chw" and self.shape is not None and len(self.shape) < 3:
                raise UsageError(f"layout chw needs a shape of channels, height and width, not {self.shape}.")
        if isinstance(self.schema, (str, os.PathLike)):
            put("schema", Schema.load(self.schema))
        elif not isinstance(self.schema, (Schema, type(None))):
            raise UsageError(f"schema must be a Schema or the path of a saved one, not {self.schema!r:.60}.")

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Overrides:
        unknown = sorted(set(options) - set(NAMES))
        if unknown:
            raise UsageError(f"there is no option {unknown[0]!r}. Those that describe records are {', '.join(NAMES)}.")
        return cls(**options)


NAMES = [field.name for field in dataclasses.fields(Overrides)]


def parse_shape(shape: Any) -> tuple[int | str, ...]:
    """From a list, or from text such as ``2,3,-1``, ``32x32x3`` or ``height,width,3``."""
    if not isinstance(shape, str):
        return checked_shape(shape)
    text = re.sub(r"(?<=\d)\s*[x×]\s*(?=-?\d)", ",", re.sub(r"^[(\[](.*)[)\]]$", r"\1", shape.strip()))
    parts = [part.strip() for part in text.rstrip(",").split(",")] if text else []
    if any(not part or re.fullmatch(r"[-+.\d\s]+", part) and not re.fullmatch(r"-?\d+", part) for part in parts):
        raise UsageError(f"a shape is whole numbers or keys with commas between, such as 32,32,3, not {shape!r}.")
    return checked_shape([int(part) if re.fullmatch(r"-?\d+", part) else part for part in parts])
