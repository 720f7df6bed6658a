"""Records that are known to fit the schema, and are parsed singly only if someone asks."""

from __future__ import annotations

from typing import Sequence, overload

from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.schema.decode.decoder import Checked, Decoder


class Unparsed(Sequence[Checked]):
    """They have the keys and the form of label that ``like`` has."""

    def __init__(self, decoder: Decoder, chunk: Chunk, like: Checked) -> None:
        self._decoder, self._chunk, self.like = decoder, chunk, like
        self._checked: list[Checked] = []

    def __len__(self) -> int:
        return self._chunk.size

    @overload
    def __getitem__(self, at: int) -> Checked: ...
    @overload
    def __getitem__(self, at: slice) -> Unparsed: ...
    def __getitem__(self, at: int | slice) -> Checked | Unparsed:
        if isinstance(at, slice):
            start, stop, _ = at.indices(len(self))
            return Unparsed(self._decoder, self._chunk.cut(start, stop), self.like)
        if not self._checked:
            self._checked = [self._decoder.check(payload) for payload in self._chunk.payloads()]
        return self._checked[at]
