"""Turning checked records into values, in NumPy."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any, Callable, Iterator, NamedTuple, Optional, Sequence, Union

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.files.sources import Source
from tf1pipe.formats.pictures.resizing import resize_classes
from tf1pipe.schema.decode.decoder import Checked, Decoder, Label
from tf1pipe.schema.decode.spans import Span


class Pair(NamedTuple):
    """Of one record, or of a batch."""

    image: Any  # an array or None; with the decoder's keeps_encoded, also pictures as they are stored
    label: Label


Decoded = Union[Pair, DataError]  # or why the picture cannot be decoded
SourceAt = Callable[[int], Optional[Source]]  # the file of each visit, counted over all epochs; None after the last


class Engine:
    """The direct engine, and what the graph engines fall back on."""

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder
        self.scope = ExitStack()  # of what serves one pass over some files
        self.fallbacks = 0

    def follow(self, source_at: SourceAt) -> None:
        """Say which files are coming, in order."""
        self.scope.close()

    def each(self, span: Span) -> Iterator[Decoded]:
        labels = [None] * span.size if span.labels is None else span.labels
        if span.opened:
            return map(Pair, span.opened, labels)
        images = span.try_images(self.decoder)
        if images is None:
            return map(self.pair, span.checked)
        example = span.exemplars[0].example
        return (self.pair(Checked(example, [image], label)) for image, label in zip(images, labels))

    def batch(self, spans: Sequence[Span], is_cut_short: bool) -> Pair | list[Decoded]:
        """All the records as one pair of arrays, or else a pair for each."""
        are_together = not self.decoder.resize and all(span.is_uniform or span.pngs for span in spans)
        tried = [span.try_images(self.decoder) for span in spans] if are_together and are_alike(spans) else []
        images = [part for part in tried if part is not None]
        if len(images) < len(spans):
            return [pair for span in spans for pair in Engine.each(self, span)]
        labels = None if spans[0].labels is None else np.concatenate([span.labels for span in spans])
        return Pair(images[0] if len(images) == 1 and spans[0].is_uniform else np.concatenate(images), labels)

    def pair(self, record: Checked) -> Decoded:
        try:
            return Pair(self.decoder.image(record.images), self.resized_label(record.label, record))
        except DataError as error:
            return error

    def resized_label(self, label: Label, record: Checked) -> Label:
        """A label with a value for each pixel is a mask, and must go on covering its picture."""
        size = self.decoder.resize
        if size is None or not record.images or not isinstance(label, np.ndarray) or label.ndim < 2:
            return label
        return resize_classes(label, size) if label.shape[:2] == record.images[0].shape[:2] else label

    def close(self) -> None:
        self.scope.close()


def are_alike(spans: Sequence[Span]) -> bool:
    """Whether the records' images have one shape and dtype, and so have their labels."""
    forms = set()
    for span in spans:
        for record in span.exemplars:
            values = [*record.images, record.label]
            forms.add(tuple((getattr(value, "shape", None), _dtype_of(value)) for value in values))
    return len(forms) == 1


def _dtype_of(value: object) -> object:
    dtype = getattr(value, "dtype", None)
    # NumPy gives texts of each length a dtype of their own.
    return str if isinstance(dtype, np.dtype) and dtype.kind == "U" else dtype
