"""A run of checked records that still lie in the buffer they were read into."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tf1pipe.errors import Place
from tf1pipe.files.sources import Source

SLACK = 256  # spare bytes after a buffer's data, so that gathers near its end stay in bounds


class Chunk(NamedTuple):
    """Consecutive records of one file, all with sound checksums."""

    source: Source
    first: int  # index in the file of the first record
    data: np.ndarray
    starts: np.ndarray  # of each payload in data
    lengths: np.ndarray
    offsets: np.ndarray  # of each record in the uncompressed file
    native: bool  # whether TensorFlow's own readers can be relied on to reach these records

    @property
    def size(self) -> int:
        return len(self.starts)

    def payloads(self) -> list[bytes]:
        view = self.data.data
        return [
            view[start : start + size].tobytes() for start, size in zip(self.starts.tolist(), self.lengths.tolist())
        ]

    def place(self, at: int) -> Place:
        return Place(self.source.path, self.first + at, int(self.offsets[at]))

    def cut(self, start: int, stop: int) -> Chunk:
        part = slice(start, stop)
        return self._replace(
            first=self.first + start, starts=self.starts[part], lengths=self.lengths[part], offsets=self.offsets[part]
        )
