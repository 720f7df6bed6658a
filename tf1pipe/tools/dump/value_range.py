"""The pass that finds one range for all float or wide-integer pixels of a dump."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Iterator, Sequence

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.files.sources import Source
from tf1pipe.formats.example.features import Example
from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.formats.pictures.value_ranges import ValueRange, extremes, fits_a_picture, usual_range
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.formats.tfrecord.recovery import Loss
from tf1pipe.parallel.executors import Workers
from tf1pipe.parallel.ranges import scan_ranges
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.numpy_ops import read_values
from tf1pipe.schema.decode.spans import Span, check_chunk
from tf1pipe.schema.infer.inference import Inference
from tf1pipe.tools.dump.encoding import Encoding
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.reading import read_chosen


def measure_range(
    sources: Sequence[Source],
    inference: Inference,
    decoder: Decoder,
    encoding: Encoding,
    selection: Selection,
    workers: Workers,
) -> ValueRange | None:
    """None if the sampled pictures need no scaling. Faults are left for the dump itself to meet in their turn."""
    sampled = (array for example in inference.sample.examples for array in _to_scale(decoder, encoding, example))
    first = next(sampled, None)
    if first is None:
        return None
    if selection.takes_all:
        measure = partial(_measure, decoder, encoding)
        found = [part.result for part in scan_ranges(sources, measure, decoder.limits, workers)]
    else:
        found = [_extremes_of(decoder, encoding, _before_damage(read_chosen(selection, decoder, sources)))]
    return usual_range(extremes(np.array(pair) for pair in found if pair), first.dtype)


def _measure(decoder: Decoder, encoding: Encoding, items: Iterator[Chunk | Loss]) -> ValueRange | None:
    spans = (span for item in items if isinstance(item, Chunk) for span in check_chunk(decoder, item))
    return _extremes_of(decoder, encoding, spans)


def _extremes_of(decoder: Decoder, encoding: Encoding, spans: Iterator[Span | DataError]) -> ValueRange | None:
    return extremes(array for span in spans if isinstance(span, Span) for array in _arrays(decoder, encoding, span))


def _arrays(decoder: Decoder, encoding: Encoding, span: Span) -> Iterator[np.ndarray]:
    if not span.is_uniform:
        for record in span.checked:
            yield from _to_scale(decoder, encoding, record.example)
    elif not decoder.schema.other_images:
        yield span.images(decoder)
    else:
        for payload in span.chunk.payloads():
            yield from _to_scale(decoder, encoding, decoder.check(payload).example)


def _to_scale(decoder: Decoder, encoding: Encoding, example: Example) -> Iterator[np.ndarray]:
    for field in filter(None, [decoder.schema.image, *decoder.schema.other_images]):
        with suppress(DataError):
            for image in read_values(field, example, decoder.limits):
                is_copied = isinstance(image, Picture) and encoding.format == "auto"
                if encoding.needs_range(image.dtype) and fits_a_picture(image.shape, image.dtype) and not is_copied:
                    yield decoder._replace(keeps_encoded=False).pixels(field, image)


def _before_damage(spans: Iterator[Span | DataError]) -> Iterator[Span | DataError]:
    with suppress(DataError):
        yield from spans
