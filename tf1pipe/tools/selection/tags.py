"""The labels of a chunk's records as people name them, found without touching a picture."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.formats.example.features import Example, parse_example
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.schema.decode.decoder import Decoder, Label
from tf1pipe.schema.decode.spans import as_uniform
from tf1pipe.schema.infer.class_names import schema_of_file


class Tag(NamedTuple):
    """One label of one record. Either word chooses it."""

    value: str
    name: str  # its class name, or else the value again


def tags_of(decoder: Decoder, example: Example | None, label: Label) -> list[Tag]:
    """There are none for a label that is one array, such as a mask."""
    return list(map(Tag, map(str, np.ravel(label)), decoder.label_names(example, label)))  # type: ignore[arg-type]


def tags_in(decoder: Decoder, chunk: Chunk) -> Sequence[list[Tag] | DataError]:
    """For each record its tags, or why its label cannot be read."""
    decoder = decoder._replace(schema=replace(schema_of_file(decoder.schema, chunk.source.path), _watch=None))
    span = None if decoder.schema.label_text else as_uniform(decoder, chunk, 0)
    if span is not None and span.labels is not None and span.labels.ndim == 1:
        values, rows = np.unique(span.labels, return_inverse=True)
        distinct = [tags_of(decoder, None, value) for value in values]
        return [distinct[row] for row in rows.tolist()]
    found: list[list[Tag] | DataError] = []
    for at, payload in enumerate(chunk.payloads()):
        try:
            example = parse_example(payload)
            found.append(tags_of(decoder, example, decoder.label(example)))
        except DataError as error:
            found.append(error.at(chunk.place(at)))
    return found
