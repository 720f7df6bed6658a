"""Reading on past damage, by searching for the next sound frame."""

from __future__ import annotations

from typing import Iterator, NamedTuple

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.files.signatures import HEADER, is_header
from tf1pipe.formats.tfrecord import checksums
from tf1pipe.formats.tfrecord.checksums import OVERHEAD
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.formats.tfrecord.frames import FrameReader

_FIRST_LOOK, _LONGEST_LOOK = 256, 1 << 18
_RECHECKS = 8  # how many times over the bytes of a file may be checksummed in vain


class Loss(NamedTuple):
    """Bytes that hold no sound record, and the fault at their start."""

    fault: DataError
    start: int
    end: int


class Scanner:
    """Reads chunks like its :class:`FrameReader`, and yields a :class:`Loss` where that would stop.

    Time is linear in the file's size: each byte is searched once, and failed checksums are paid from a budget.
    """

    def __init__(self, reader: FrameReader) -> None:
        self.reader = reader
        self._origin = reader.offset
        self._wasted = 0

    def scan(self, before: int | None = None) -> Iterator[Chunk | Loss]:
        reader = self.reader
        while True:
            try:
                chunk = reader.read(before)
            except DataError as fault:
                if fault.kind == "storage":
                    raise
                start = reader.offset
                self._pass_damage(fault)
                reader.index += 1
                yield Loss(fault, start, reader.offset)
                if not len(reader.window(1)):
                    stream_fault = reader.stream.fault
                    if stream_fault and stream_fault.cause != fault.cause:
                        yield Loss(reader.fault(stream_fault.cause, stream_fault.kind), reader.offset, reader.offset)
                    return
                continue
            if chunk is None:
                return
            reader.chunk_records = min(4 * reader.chunk_records, FrameReader.chunk_records)
            yield chunk

    def find_header(self, before: int | None = None) -> bool:
        """Move to the next sound header at or after the current offset. False if there is none."""
        reader, look = self.reader, _FIRST_LOOK
        while before is None or reader.offset < before:
            data = reader.window(HEADER)[: look + HEADER]
            if len(data) < HEADER:
                reader.advance(len(data))
                return False
            lengths = checksums.at_every_byte(data[:-4], "<u8")
            plausible = np.flatnonzero(lengths < np.uint64(1 << 32))
            found = plausible[checksums.sound_headers(data, plausible)]
            reader.advance(int(found[0]) if len(found) else len(lengths))
            if len(found):
                return before is None or reader.offset < before
            look = min(4 * look, _LONGEST_LOOK)
        return False

    def _pass_damage(self, fault: DataError) -> None:
        reader = self.reader
        reader.chunk_records = 1  # walking a whole chunk again after each fault would be quadratic
        header = reader.window(HEADER)[:HEADER].tobytes()
        if fault.kind == "corrupt" and is_header(header):
            size = int.from_bytes(header[:8], "little") + OVERHEAD
            self._wasted += size
            held = reader.window(size + HEADER)
            after = held[size : size + HEADER].tobytes()
            # If bytes were lost from the payload, the next record starts inside it, so a search is the safe way.
            lines_up = is_header(after)
            spent = self._wasted > _RECHECKS * (reader.offset - self._origin + size)
            if len(held) >= size and (lines_up or spent):
                reader.advance(size)
                self.find_header()
                return
        reader.advance(min(1, len(header)))
        self.find_header()
