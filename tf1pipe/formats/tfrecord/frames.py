"""TFRecord frames, read and checked a chunk at a time."""

from __future__ import annotations

import struct
from typing import Iterator

import numpy as np

from tf1pipe.errors import DataError, Place
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.signatures import HEADER, is_header
from tf1pipe.files.sources import Source, check_unchanged
from tf1pipe.files.storage import is_url
from tf1pipe.files.streams import Stream, open_stream
from tf1pipe.formats.tfrecord import checksums
from tf1pipe.formats.tfrecord.checksums import OVERHEAD
from tf1pipe.formats.tfrecord.chunks import SLACK, Chunk

_length_at = struct.Struct("<Q").unpack_from


class FrameReader:
    """A moving window on a file. ``offset`` and ``index`` say where the next frame is expected."""

    chunk_records = 8192

    def __init__(self, source: Source, limits: Limits, offset: int = 0, index: int = 0) -> None:
        self.source, self.limits = source, limits
        self.offset, self.index = offset, index
        self.stream: Stream = open_stream(source.location, source.size, source.compression, offset)
        self.ended = False
        self._buffer = np.empty(SLACK, np.uint8)
        self._start = self._stop = 0

    def window(self, wanted: int) -> np.ndarray:
        """The buffered bytes from ``offset`` on: at least ``wanted``, unless the file ends first."""
        held = self._stop - self._start
        if held < wanted and not self.ended:
            # Chunks already handed out still point into the old buffer, so it is never reused.
            usual = self.limits.chunk_bytes
            size = max(wanted + HEADER, held + usual, 2 * held if wanted > usual else 0)
            if self.source.compression == "none":
                size = max(min(size, self.source.size - self.offset), held) + 1
            buffer = np.empty(size + SLACK, np.uint8)
            buffer[:held] = self._buffer[self._start : self._stop]
            filled = held + self.stream.fill(buffer[held:size].data)
            self._buffer, self._start, self._stop = buffer, 0, filled
            self.ended = filled < size or (
                self.source.compression == "none" and self.offset + filled > self.source.size
            )
        return self._buffer[self._start : self._stop]

    def advance(self, count: int) -> None:
        self._start += count
        self.offset += count

    def read(self, before: int | None = None) -> Chunk | None:
        """The next sound frames that start before offset ``before``; None at the end; DataError at a bad frame."""
        if before is not None and self.offset >= before:
            return None
        if self.next_frame_size() is None:
            return None
        data = self.window(0)
        last = len(data) - OVERHEAD if before is None else min(len(data) - OVERHEAD, before - self.offset - 1)
        edges = _walk(data, last, self.chunk_records, self.limits.record_bytes)
        edges = edges[: _count_sound(data, edges) + 1]
        if len(edges) == 1:
            raise self.fault("the record's data does not match its checksum: the file is corrupt here.", "corrupt")
        frames = edges[:-1]
        native = self.stream.members <= 1 and self.stream.fault is None
        starts, lengths = self._start + frames + HEADER, np.diff(edges) - OVERHEAD
        chunk = Chunk(self.source, self.index, self._buffer, starts, lengths, self.offset + frames, native)
        self.advance(int(edges[-1]))
        self.index += chunk.size
        return chunk

    def next_frame_size(self) -> int | None:
        """Check the next header and buffer its whole frame."""
        header = self.window(HEADER)[:HEADER].tobytes()
        if len(header) < HEADER:
            if not header and self.stream.fault is None:
                return None
            raise self._early_end(f"it ends {len(header)} bytes into a record's {HEADER}-byte header")
        if not is_header(header):
            cause = "the record's length does not match its checksum: the file is corrupt here"
            raise self.fault(cause + (", or is not a TFRecord file." if self.offset == 0 else "."), "corrupt")
        size: int = _length_at(header)[0] + OVERHEAD
        if size - OVERHEAD > self.limits.record_bytes:
            cause = f"the record claims {size - OVERHEAD} bytes, more than the limit of {self.limits.record_bytes}."
            remedy = "If that is right, raise --max-record-bytes (max_record_bytes in Python)."
            raise DataError(cause, remedy, self.place, "too-large")
        left = self.source.size - self.offset
        held = left if self.source.compression == "none" and size > left else len(self.window(size))
        if held < size:
            raise self._early_end(f"it ends {size - held} bytes short of the end of this {size}-byte record")
        return size

    @property
    def place(self) -> Place:
        return Place(self.source.path, self.index, self.offset)

    def fault(self, cause: str, kind: str) -> DataError:
        if not is_url(self.source.path):
            check_unchanged(self.source)
        first = "Copy the file again, or check that its writer was closed." if kind == "truncated" else "Copy it again."
        return DataError(cause, f"{first} 'tf1pipe verify --salvage DIR' saves the intact records.", self.place, kind)

    def _early_end(self, how: str) -> DataError:
        if self.stream.fault:
            return self.fault(self.stream.fault.cause, self.stream.fault.kind)
        also = ", or is not a TFRecord file" if self.source.kind == "unknown" and self.offset == 0 else ""
        return self.fault(f"the file is truncated{also}: {how}.", "truncated")


def read_frames(
    source: Source, limits: Limits = DEFAULT_LIMITS, offset: int = 0, index: int = 0, before: int | None = None
) -> Iterator[Chunk]:
    """Every record up to the first fault, which is then raised."""
    reader = FrameReader(source, limits, offset, index)
    with reader.stream:
        yield from iter(lambda: reader.read(before), None)


def _walk(data: np.ndarray, last: int, most: int, longest: int) -> np.ndarray:
    """The edges of whole frames, believing each length for now."""
    view, edges, at = data.data, [0], 0
    add = edges.append
    for _ in range(most):
        at += _length_at(view, at)[0] + OVERHEAD
        add(at)
        if at > last:
            break
    if at > len(data):
        edges.pop()
    found = np.array(edges, np.int64)
    if longest < len(data):
        found = found[: _leading(np.diff(found) - OVERHEAD <= longest) + 1]
    return found


def _count_sound(data: np.ndarray, edges: np.ndarray) -> int:
    count = _leading(checksums.sound_headers(data, edges[:-1]))
    if checksums.all_payloads_sound(data, edges[:count], edges[1 : count + 1]):
        return count
    return next(at for at in range(count) if not checksums.payload_sound(data, edges[at], edges[at + 1]))


def _leading(flags: np.ndarray) -> int:
    return len(flags) if flags.all() else int(flags.argmin())
