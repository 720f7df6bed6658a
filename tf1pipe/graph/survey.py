"""A full reading of some files, for code that will hand them to TensorFlow with no check beside it."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place
from tf1pipe.files.sources import Source
from tf1pipe.files.storage import is_url
from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.formats.reading import read_all, read_chunks
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.graph.routes import Route, find_route
from tf1pipe.schema.decode.decoder import Checked, Decoder
from tf1pipe.schema.decode.spans import check_chunk

REWRITE = "Rewrite the input with 'tf1pipe convert', or read it with tf1pipe.QueuePipeline."


class TensorForm(NamedTuple):
    dtype: str
    shape: tuple[int | None, ...] | None  # None where records differ


class Forms(NamedTuple):
    image: TensorForm | None = None
    label: TensorForm | None = None


class Survey:
    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder
        self.count = self.longest = 0
        self._encoded: set[bool] = set()
        self.has_deep_colour = False  # 16-bit colour pictures, which Pillow alone would cut to 8 bits
        self.routes: set[Route | None] = set()
        self.forms = Forms()

    @property
    def route(self) -> Route | None:
        """The one route that serves every record, if there is one."""
        return next(iter(self.routes)) if len(self.routes) == 1 else None

    @property
    def mixes_encodings(self) -> bool:
        """Whether some pictures are encoded and others raw."""
        return len(self._encoded) > 1

    def read(self, sources: Sequence[Source], fixed_shapes: bool = False) -> None:
        """Raise at whatever TensorFlow would miss, misread or crash on."""
        for chunk in read_all(sources, self.decoder.limits):
            self._check_native(chunk)
            self.count += chunk.size
            self.longest = max(self.longest, int(chunk.lengths.max()))
            for span in check_chunk(self.decoder, chunk):
                if isinstance(span, DataError):
                    raise span
                for at, record in enumerate(span.checked):
                    self._note(record, span.chunk.place(at), fixed_shapes)

    def _note(self, record: Checked, place: Place, fixed_shapes: bool) -> None:
        self.routes.add(find_route(self.decoder, record))
        for stored in record.images:
            self._encoded.add(isinstance(stored, Picture))
            if isinstance(stored, Picture) and stored.dtype == "uint16" and stored.shape[2] > 1:
                self.has_deep_colour = True
        if len({image.shape for image in record.images}) > 1:
            raise DataError("its pictures differ in size, so one tensor cannot hold them.", REWRITE, place)
        found = self._forms_of(record)
        image = _widened("image", self.forms.image, found.image, place, fixed_shapes)
        label = _widened("label", self.forms.label, found.label, place, fixed_shapes)
        self.forms = Forms(image, label)

    def _forms_of(self, record: Checked) -> Forms:
        field, image, label = self.decoder.schema.image, None, None
        if field:
            lead = (len(record.images),) if field.many or len(record.images) > 1 else ()
            image = TensorForm(str(record.images[0].dtype), lead + record.images[0].shape)
        if record.label is not None:
            array = np.asarray(record.label)
            label = TensorForm(array.dtype.name if array.dtype.kind in "biufc" else "string", array.shape)
        return Forms(image, label)

    def _check_native(self, chunk: Chunk) -> None:
        source = chunk.source
        if chunk.native and not is_url(source.path):
            return
        if source.is_framed and not is_url(source.path):
            for _ in read_chunks(source, self.decoder.limits):  # damage further on has the better message
                pass
        cause = "TensorFlow's own readers cannot be trusted with URLs, joined compressed files, CIFAR or IDX."
        raise DataError(cause, REWRITE, Place(source.path))


def _widened(
    part: str, known: TensorForm | None, found: TensorForm | None, place: Place, fixed_shapes: bool
) -> TensorForm | None:
    """The form that holds both the records so far and this one."""
    if known is None or found is None or known == found:
        return found
    cause = f"its {part} is {found.dtype} {found.shape}, after {known.dtype} {known.shape}."
    if known.dtype != found.dtype:
        raise DataError(cause, REWRITE, place)
    if fixed_shapes:
        raise DataError(cause, "Leave out batch_size, and batch after resizing or padding.", place)
    return found._replace(shape=_merged(known.shape, found.shape))


def _merged(one: tuple[int | None, ...] | None, other: tuple[int | None, ...] | None) -> tuple[int | None, ...] | None:
    if one is None or other is None or len(one) != len(other):
        return None
    return tuple(a if a == b else None for a, b in zip(one, other))
