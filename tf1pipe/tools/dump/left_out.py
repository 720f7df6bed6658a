"""The keys of a record that reach neither a dump's files nor its manifest."""

from __future__ import annotations

import shlex
from typing import Container, Sequence

from tf1pipe.errors import printable, warn
from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.readers.record import Record
from tf1pipe.schema.model import Schema

_MOST_NAMED = 20
_LEAST_BYTES = 128  # of a feature that the manifest has no room for


class KeyFinder:
    """Finds them for one record after another."""

    def __init__(self, schema: Schema) -> None:
        fields = filter(None, (schema.image, schema.label, schema.masks, *schema.other_images))
        self._saved = {*(field.key for field in fields), *schema.boxes, schema.label_text}
        self._last_kind: tuple[str, int] | None = None

    def __call__(self, record: Record, in_manifest: Container[str]) -> Sequence[str]:
        if record._small is not None and isinstance(record._stored, bytes):
            # The fast path has not parsed it. A key too large for the manifest would show in its size.
            encoded = len(record.image.data) if isinstance(record.image, Picture) else 0
            kind = record.path, (len(record._stored) - encoded) // _LEAST_BYTES
            if kind == self._last_kind:
                return ()
            self._last_kind = kind
        example = record._example
        large = [key for key in example.features if key not in in_manifest]
        lists = [key for key, steps in example.lists.items() if steps]
        return sorted(key for key in (*large, *lists) if key not in self._saved)


class LeftOut:
    """Names each key once."""

    def __init__(self) -> None:
        self._named: set[str] = set()

    def add(self, key: str) -> None:
        if key in self._named or len(self._named) == _MOST_NAMED:
            return
        self._named.add(key)
        word = printable(shlex.quote(key))
        remedy = (
            f"--label-key {word} saves it as the label, --image-key {word} as the picture; 'tf1pipe cat' prints it."
        )
        more = " Any further keys are not named." if len(self._named) == _MOST_NAMED else ""
        warn(f"the dump leaves out {key!r}, for which the manifest has no room. {remedy}{more}")
