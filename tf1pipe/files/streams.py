"""The uncompressed bytes of a plain, gzip or zlib file."""

from __future__ import annotations

import io
import zlib
from typing import Any

from tf1pipe.errors import DataError
from tf1pipe.files import storage
from tf1pipe.files.signatures import HEADER, is_header

WINDOW_BITS = {"gzip": 31, "zlib": 15}
_PIECE = 1 << 16


def sniff_compression(start: bytes) -> str:
    """``none``, ``gzip`` or ``zlib``, from a file's first bytes."""
    # A record's length can spell either signature, so a sound frame comes first.
    if is_header(start):
        return "none"
    if start.startswith(b"\x1f\x8b"):
        return "gzip"
    if len(start) >= 2 and start[0] & 0x8F == 8 and (start[0] << 8 | start[1]) % 31 == 0 and not start[1] & 0x20:
        return "zlib" if start[0] == 0x78 or inflate_start(start, "zlib", HEADER) else "none"
    return "none"


def inflate_start(start: bytes, compression: str, count: int) -> bytes:
    """Up to ``count`` uncompressed bytes from a file's first bytes; fewer if they are damaged."""
    if compression == "none":
        return start[:count]
    buffer = bytearray(count)
    return bytes(buffer[: Stream(io.BytesIO(start), compression).fill(memoryview(buffer))])


def open_stream(path: str, size: int, compression: str, offset: int = 0) -> Stream:
    """Open a file; ``offset`` is for plain files only."""
    file = storage.open_binary(path, size)
    file.seek(offset)
    if compression != "none" and storage.is_url(path):
        return Stream(io.BufferedReader(file, 4 << 20), compression)
    return Stream(file, compression)


class Stream:
    """Gives every byte before a fault, then ends with the fault in ``fault``. Joined members are read whole."""

    def __init__(self, file: io.RawIOBase | io.BufferedIOBase, compression: str) -> None:
        self._file, self._compression = file, compression
        self._inflater: Any = None
        self._input = b""
        self._consumed = 0
        self._careful = False
        self.members = 0
        self.fault: DataError | None = None

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def read(self, count: int) -> bytes:
        buffer = bytearray(count)
        return bytes(memoryview(buffer)[: self.fill(memoryview(buffer))])

    def fill(self, view: memoryview) -> int:
        """Fill ``view``. Fewer bytes come only at the end or at a fault."""
        step = self._file.readinto if self._compression == "none" else self._inflate
        filled = 0
        while filled < len(view):
            count = step(view[filled:])
            if not count:
                break
            filled += count
        return filled

    def _inflate(self, view: memoryview) -> int:
        while self.fault is None:
            if not self._input:
                self._input = self._file.read(_PIECE)
                self._consumed += len(self._input)
            ended = not self._input
            if self._inflater is None or self._inflater.eof:
                if ended:
                    return 0
                self._input = self._input.lstrip(b"\0")  # tape-style padding, which gzip itself accepts
                if not self._input:
                    continue
                self._inflater = zlib.decompressobj(WINDOW_BITS[self._compression])
                self.members += 1
            output = self._step(len(view))
            if output:
                view[: len(output)] = output
                return len(output)
            if ended and not self._inflater.eof and self.fault is None:
                cause = (
                    f"the {self._compression} stream is truncated: the file ends at compressed byte {self._consumed}."
                )
                self.fault = DataError(cause, kind="truncated")
        return 0

    def _step(self, room: int) -> bytes:
        size = 1 if self._careful else len(self._input)
        before = self._inflater if self._careful else self._inflater.copy()
        try:
            output: bytes = self._inflater.decompress(self._input[:size], room)
        except zlib.error as error:
            if self._careful:
                at = self._consumed - len(self._input)
                reason = str(error).rpartition(": ")[2]
                cause = f"the {self._compression} stream is corrupt near compressed byte {at} ({reason})."
                self.fault = DataError(cause, kind="corrupt")
            # zlib drops a call's output when it fails. Going over the piece again byte by byte keeps it.
            self._inflater, self._careful = before, True
            return b""
        left = self._inflater.unused_data if self._inflater.eof else self._inflater.unconsumed_tail
        self._input = left + self._input[size:]
        return output
