"""Files that appear under their final names only when all of them are complete."""

from __future__ import annotations

import os
import shutil
import tempfile
import zlib
from contextlib import contextmanager
from typing import IO, Iterable, Iterator, Sequence

from tf1pipe.errors import Place, UsageError
from tf1pipe.files.storage import is_url
from tf1pipe.files.streams import WINDOW_BITS
from tf1pipe.formats.tfrecord.checksums import frame


def check_outputs(paths: Iterable[str], inputs: Sequence[str], overwrite: bool) -> None:
    """Refuse to replace an input at all, and anything else without ``overwrite``."""
    existing = [path for path in paths if os.path.lexists(path)]
    read = {_identity(path) for path in inputs if existing and os.path.exists(path)}
    for path in existing:
        if os.path.isdir(path):
            raise UsageError(f"{Place(path)} is a folder. Pass the name of a file to write.")
        if os.path.exists(path) and _identity(path) in read:
            raise UsageError(f"{Place(path)} is also an input, which is never changed. Write to another path.")
        if os.path.exists(path) and not os.path.isfile(path):
            raise UsageError(f"{Place(path)} is a device or a pipe. Pass the name of a file to write.")
    if existing and not overwrite:
        raise UsageError(f"{Place(existing[0])} exists. Pass --overwrite (overwrite=True in Python) to replace it.")


def write_whole(path: str, data: bytes) -> None:
    with Staging(path) as staging:
        with staging.open(path) as file:
            file.write(data)
        staging.commit()


class RecordFile:
    def __init__(self, file: IO[bytes], compression: str) -> None:
        self._file = file
        # zlib's own gzip header holds no name or time, so equal records give equal bytes.
        self._packer = None if compression == "none" else zlib.compressobj(6, zlib.DEFLATED, WINDOW_BITS[compression])

    def write(self, payload: bytes) -> None:
        self._file.write(self._packer.compress(frame(payload)) if self._packer else frame(payload))

    def finish(self) -> None:
        if self._packer:
            self._file.write(self._packer.flush())


class Staging:
    """A hidden folder beside the output, removed on leaving the block. Only a kill leaves it behind."""

    def __init__(self, beside: str) -> None:
        if is_url(beside):
            raise UsageError(f"cannot write to the URL {Place(beside)}. Write to a folder, then upload the files.")
        parent = os.path.dirname(os.path.abspath(beside))
        os.makedirs(parent, exist_ok=True)
        self.folder = tempfile.mkdtemp(".partial", ".tf1pipe-", parent)
        self._finals: dict[str, str] = {}
        self._count = 0

    def __enter__(self) -> Staging:
        return self

    def __exit__(self, *exception: object) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def scratch(self) -> str:
        """A new path in the hidden folder."""
        self._count += 1
        return os.path.join(self.folder, f".{self._count}.partial")

    @contextmanager
    def open(self, final: str) -> Iterator[IO[bytes]]:
        path = self.scratch()
        try:
            with open(path, "wb", buffering=1 << 18) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())  # some file systems report a full disk only now
        except OSError as error:
            if error.filename is not None or error.errno is None:
                raise
            raise OSError(error.errno, error.strerror, final) from None
        self._finals[os.path.abspath(final)] = path

    @contextmanager
    def records(self, final: str, compression: str) -> Iterator[RecordFile]:
        with self.open(final) as file:
            records = RecordFile(file, compression)
            yield records
            records.finish()

    def commit(self, replaced: Sequence[str] = ()) -> None:
        """Rename the finished files. Old ones go first, so that a kill cannot leave a set of old and new shards."""
        for path in replaced:
            if len(replaced) > 1 or os.path.abspath(path) not in self._finals:
                os.unlink(path)
        for final, path in self._finals.items():
            os.replace(path, final)


def _identity(path: str) -> tuple[int, int]:
    found = os.stat(path)
    return found.st_dev, found.st_ino
