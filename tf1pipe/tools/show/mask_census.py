"""The classes in the masks of a whole set, where a mask has a class for each pixel. Only decoding can tell them."""

from __future__ import annotations

from tf1pipe.errors import DataError
from tf1pipe.formats.example.features import parse_example
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.spans import Span
from tf1pipe.schema.infer.class_names import schema_of_file
from tf1pipe.tools.show.class_texts import MOST_CLASSES
from tf1pipe.tools.show.regions import names_of_pixels, whole_regions
from tf1pipe.tools.show.sightings import Sightings


class MaskCensus:
    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self.classes: dict[str, Sightings] = {}
        self.has_more_classes = False
        self.unreadable = 0
        self.first_unreadable: DataError | None = None

    def add(self, span: Span) -> None:
        field = self._decoder.schema.masks
        if field is None or field.many:
            return
        names = names_of_pixels(schema_of_file(self._decoder.schema, span.chunk.source.path))
        for row, payload in enumerate(span.chunk.payloads()):
            try:
                masks = self._decoder.masks(parse_example(payload))
            except DataError as error:
                self.unreadable += 1
                self.first_unreadable = self.first_unreadable or error.at(span.chunk.place(row))
                continue
            regions = None if masks is None else whole_regions(masks, names)
            for name in dict.fromkeys(regions.names.values() if regions else ()):
                self._count(name, span.number + row)

    def background(self) -> str | None:
        """The name of class 0, which is neither drawn nor counted."""
        return names_of_pixels(self._decoder.schema).get(0) if self.classes else None

    def _count(self, name: str, number: int) -> None:
        if name in self.classes or len(self.classes) < MOST_CLASSES:
            self.classes.setdefault(name, Sightings()).add(number)
        else:
            self.has_more_classes = True
