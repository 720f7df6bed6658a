"""Chunks checked against a schema: runs of records that fit it, and an error for each that does not."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Iterable, Iterator, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.files.signatures import FIRST_TWO_BYTES, sniff_format
from tf1pipe.formats.example.columns import FEWEST_RECORDS, Column, read_columns
from tf1pipe.formats.pictures.decoding import Picture, open_picture
from tf1pipe.formats.pictures.png_blocks import AFTER_HEADER
from tf1pipe.formats.pictures.png_strips import decode_strip, suits_a_strip
from tf1pipe.formats.tfrecord.checksums import at_every_byte
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.schema.decode.decoder import Checked, Decoder
from tf1pipe.schema.decode.numpy_ops import NumpyOperations, element_count, stored_shape, swap_red_and_blue
from tf1pipe.schema.decode.unparsed import Unparsed
from tf1pipe.schema.model import LISTS, Field

if TYPE_CHECKING:
    from tf1pipe.schema.infer.watch import Watch

_STRIP_BYTES = 1 << 20  # of decoded pixels
_PICTURE_STARTS = np.zeros(1 << 16, bool)
_PICTURE_STARTS[np.frombuffer(b"".join(FIRST_TWO_BYTES), "<u2")] = True


class Span(NamedTuple):
    """Consecutive records that fit the schema.

    Records that differ only in their pixels and label are *uniform*: the first then vouches for all, and they are
    decoded together from their columns. Records with ``pngs`` or ``opened`` pictures are not parsed singly either.
    """

    chunk: Chunk
    number: int  # how many records of the whole input come before it, bad ones included
    checked: Sequence[Checked]  # one for each record, or just one if they are uniform
    pixels: Column | None = None
    labels: np.ndarray | None = None
    columns: dict[str, Column] | None = None  # of every key, the pixels' included
    pngs: Column | None = None  # small ones with one header, to be decoded as a strip
    opened: list[Picture] | None = None  # for a decoder that keeps them encoded
    visit: int = 0  # which reading of a file it comes from, counted over all epochs

    @property
    def size(self) -> int:
        return self.chunk.size

    @property
    def is_uniform(self) -> bool:
        return self.pixels is not None

    @property
    def is_parsed(self) -> bool:
        """Whether each record's example is at hand."""
        return not (self.is_uniform or isinstance(self.checked, Unparsed))

    @property
    def exemplars(self) -> Sequence[Checked]:
        """Records that between them have every shape and dtype of the span's pictures and labels."""
        return [self.checked.like] if self.pngs and isinstance(self.checked, Unparsed) else self.checked

    @property
    def first_image(self) -> np.ndarray:
        """Of a uniform span, whose pictures are never encoded."""
        image = self.checked[0].images[0]
        assert isinstance(image, np.ndarray)
        return image

    def checked_for(self, at: int) -> Checked:
        """The checked record that stands for the one at this position."""
        return self.checked[0 if self.is_uniform else at]

    def cut(self, start: int, stop: int) -> Span:
        return self._replace(
            chunk=self.chunk.cut(start, stop),
            number=self.number + start,
            checked=self.checked if self.is_uniform else self.checked[start:stop],
            pixels=self.pixels.cut(start, stop) if self.pixels else None,
            labels=None if self.labels is None else self.labels[start:stop],
            columns={key: one.cut(start, stop) for key, one in self.columns.items()} if self.columns else None,
            pngs=self.pngs.cut(start, stop) if self.pngs else None,
            opened=self.opened[start:stop] if self.opened else None,
        )

    def try_images(self, decoder: Decoder) -> np.ndarray | None:
        """The pictures on a leading axis and not yet resized, if they can be decoded together. Not to be changed."""
        if self.pngs is None:
            return self.images(decoder) if self.is_uniform else None
        height, width, channels = self.exemplars[0].images[0].shape
        images, field = decode_strip(self.pngs.values(), (height, width, channels)), decoder.schema.image
        return swap_red_and_blue(images) if images is not None and field and field.bgr else images

    def images(self, decoder: Decoder) -> np.ndarray:
        """The pictures of a uniform span, on a leading axis and not yet resized."""
        field, example = decoder.schema.image, self.checked[0].example
        assert field is not None and self.pixels is not None
        shape = (len(self.pixels.starts), *stored_shape(field, example.features))
        images = np.asarray(self.pixels.rows()).view(self.first_image.dtype).reshape(shape)
        operations = NumpyOperations(field, example, decoder.limits)
        if images.ndim > 3 and field.layout == "chw":
            images = operations.channels_last(images)
        return np.ascontiguousarray(swap_red_and_blue(images) if images.ndim > 3 and field.bgr else images)

    def some(self, decoder: Decoder, rows: list[int]) -> dict[int, Checked]:
        """Some records of a uniform span, by row. The first record's example stands for theirs."""
        assert self.pixels is not None
        pixels = self.pixels._replace(starts=self.pixels.starts[rows], sizes=self.pixels.sizes[rows])
        images, example = self._replace(pixels=pixels).images(decoder), self.checked[0].example
        labels = [None] * len(rows) if self.labels is None else self.labels[rows]
        return {at: Checked(example, [image], label) for at, image, label in zip(rows, images, labels)}

    def copy_images(self, decoder: Decoder, out: np.ndarray) -> None:
        """``out[...] = self.images(decoder)``, with nothing in between where the stored bytes are the pictures."""
        field = decoder.schema.image
        if self.pixels and field and field.layout == "hwc" and not field.bgr:
            self.pixels.copy_to(out)
        else:
            out[...] = self.images(decoder)


def check_chunk(decoder: Decoder, chunk: Chunk, number: int = 0, start: int = 0) -> Iterable[Span | DataError]:
    """Faults in single records come in their turn, so that the caller can skip them or stop.

    ``number`` counts the records before the chunk. Those before number ``start`` are passed over.
    """
    if start > number:
        chunk, number = chunk.cut(start - number, chunk.size), start
    uniform = as_uniform(decoder, chunk, number)
    if uniform:
        return [uniform]
    return _as_pictures(decoder, chunk, number) or _one_by_one(decoder, chunk, number)


def as_uniform(decoder: Decoder, chunk: Chunk, number: int, columns: dict[str, Column] | None = None) -> Span | None:
    """The whole chunk as one uniform span, if it is one."""
    image, label = decoder.schema.image, decoder.schema.label
    if image is None or image.shape is None:
        return None
    if not all(_is_plain(field) for field in (image, label) if field):
        return None
    columns = columns or read_columns(chunk)
    if columns is None:
        return None
    try:
        first = decoder.check(chunk.cut(0, 1).payloads()[0])
    except DataError:
        return None
    if image.key not in columns or not first.example.is_canonical or not _alike(image, columns):
        return None
    pixels = columns[image.key]
    if pixels.kind == "int64_list" or _has_encoded_picture(pixels):
        return None
    labels = _labels(label, columns, np.asarray(first.label)) if label and label.key in columns else None
    if label and labels is None:
        return None
    span = Span(chunk, number, [first], pixels, labels, columns)
    watch = _watch_of(decoder)
    rows = watch.choose(chunk) if watch else []
    if watch and rows:
        watch.look(chunk, span.some(decoder, rows))
    return span


def _as_pictures(decoder: Decoder, chunk: Chunk, number: int) -> list[Span] | None:
    """The whole chunk by its columns, if its encoded pictures are only to be copied, or are PNGs for a strip."""
    image, label, watch = decoder.schema.image, decoder.schema.label, _watch_of(decoder)
    if image is None or not image.is_picture or not _is_stored_once(image) or (label and not _is_plain(label)):
        return None
    first = _first_picture_record(decoder, chunk)
    columns = read_columns(chunk) if first else None
    if first is None or columns is None or (watch and watch.has_new_keys(first.example)):
        return None
    labels = _labels(label, columns, np.asarray(first.label)) if label and label.key in columns else None
    if label and labels is None:
        return None
    span = Span(chunk, number, Unparsed(decoder, chunk, first), labels=labels)
    if decoder.keeps_encoded:
        spans = _opened(decoder, span._replace(columns=columns), columns[image.key])
    else:
        spans = _strips(span, columns[image.key], element_count(first.images[0].shape))
    if spans and watch:
        rows = watch.choose(chunk)
        watch.look(chunk, {at: first if labels is None else first._replace(label=labels[at]) for at in rows})
    return spans


def _first_picture_record(decoder: Decoder, chunk: Chunk) -> Checked | None:
    """The chunk's first record, if it has a picture that a fast path takes."""
    if chunk.size < FEWEST_RECORDS:
        return None
    try:
        first = decoder.check(chunk.cut(0, 1).payloads()[0])
    except DataError:
        return None
    picture = first.images[0]
    return first if isinstance(picture, Picture) and (decoder.keeps_encoded or suits_a_strip(picture)) else None


def _opened(decoder: Decoder, span: Span, pictures: Column) -> list[Span] | None:
    try:
        return [span._replace(opened=[open_picture(data, decoder.limits) for data in pictures.values()])]
    except DataError:
        return None


def _strips(span: Span, pngs: Column, pixel_bytes: int) -> list[Span] | None:
    headers = pngs._replace(sizes=np.minimum(pngs.sizes, AFTER_HEADER))
    if not headers.is_constant():
        return None
    whole, step = span._replace(pngs=pngs), _STRIP_BYTES // pixel_bytes
    return [whole.cut(start, start + step) for start in range(0, span.size, step)]


def spot_check(decoder: Decoder, chunk: Chunk) -> None:
    """Warn of records that contradict an inferred schema, as :func:`check_chunk` and :func:`as_uniform` do."""
    watch, records = _watch_of(decoder), {}
    if watch is None:
        return
    for at in watch.choose(chunk):
        with suppress(DataError):  # the caller's own check meets it
            records[at] = watch.decoder.check(chunk.cut(at, at + 1).payloads()[0])
    watch.look(chunk, records)


def _watch_of(decoder: Decoder) -> Watch | None:
    """A schema whose fields were replaced after inference is the caller's own word."""
    schema, watch = decoder.schema, decoder.schema._watch
    return watch if watch and (watch.schema.image, watch.schema.label) == (schema.image, schema.label) else None


def _one_by_one(decoder: Decoder, chunk: Chunk, number: int) -> Iterator[Span | DataError]:
    watch = _watch_of(decoder)
    chosen = set(watch.choose(chunk) if watch else ())

    def span_of(start: int, checked: list[Checked]) -> Span:
        if watch:
            rows = enumerate(checked, start)
            watch.look(chunk, {at: one for at, one in rows if at in chosen or watch.has_new_keys(one.example)})
        return Span(chunk.cut(start, start + len(checked)), number + start, checked)

    start, checked = 0, []
    for at, payload in enumerate(chunk.payloads()):
        try:
            checked.append(decoder.check(payload))
        except DataError as error:
            if checked:
                yield span_of(start, checked)
            yield error.at(chunk.place(at))
            start, checked = at + 1, []
    if checked:
        yield span_of(start, checked)


def _is_stored_once(field: Field) -> bool:
    return not (field.many or field.wrapping or field.in_feature_lists)


def _is_plain(field: Field) -> bool:
    """Whether the stored bytes are the values."""
    if not _is_stored_once(field):
        return False
    if field.encoding == "raw":
        return not str(field.dtype).startswith(">")
    return field.encoding in LISTS and field.dtype == LISTS[field.encoding]


def _alike(field: Field, columns: dict[str, Column]) -> bool:
    """Whether every record gives the field the first record's size, shape and dtype."""
    sizes = columns[field.key].sizes
    described = [columns[key] for key in (*field.shape_keys, field.dtype_key) if key in columns]
    return bool((sizes == sizes[0]).all()) and all(column.is_constant() for column in described)


def _has_encoded_picture(column: Column) -> bool:
    if column.kind != "bytes_list":
        return False
    suspects = column.starts[_PICTURE_STARTS[at_every_byte(column.data, "<u2")[column.starts]]]
    return any(sniff_format(column.data[start : start + 32].tobytes()) for start in suspects)


def _labels(field: Field, columns: dict[str, Column], first: np.ndarray) -> np.ndarray | None:
    column = columns[field.key]
    if column.kind == "int64_list":
        return column.integers() if field.shape is None else None
    rows = column.rows() if _alike(field, columns) and not _has_encoded_picture(column) else None
    if rows is None or field.layout == "chw" or field.bgr:
        return None
    return rows.view(first.dtype).reshape(len(rows), *first.shape)
