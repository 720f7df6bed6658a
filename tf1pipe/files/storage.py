"""Local paths and fsspec URLs behind the few operations that reading needs."""

from __future__ import annotations

import glob
import io
import os
import re
import stat
from typing import TYPE_CHECKING, Callable, NamedTuple, TypeVar

from tf1pipe.errors import DataError, Place, UsageError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer
    from fsspec import AbstractFileSystem

T = TypeVar("T")

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+(::|://)")
_VISIBLE = re.compile(r"(?s)[^.].*")
_ATTEMPTS = 3


class Status(NamedTuple):
    is_folder: bool
    size: int
    stamp: str  # changes when the file does


def is_url(path: str) -> bool:
    return _URL.match(path) is not None and "://" in path


def absolute(path: str) -> str:
    return path if is_url(path) else os.path.join(os.getcwd(), path)


def status(path: str) -> Status | None:
    """What is at ``path``, or None if nothing is."""
    try:
        if is_url(path):
            info = _remote(path, lambda system, name: system.info(name))
            stamp = next((info[key] for key in ("ETag", "etag", "generation", "mtime") if key in info), "")
            return Status(info["type"] == "directory", info.get("size") or 0, str(stamp))
        found = os.stat(path)
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        if isinstance(error, UsageError):
            raise
        return None
    if not stat.S_ISDIR(found.st_mode) and not stat.S_ISREG(found.st_mode):
        cause = "this is a pipe or a device, which can be read only once or may never end."
        raise DataError(cause, "Save its data to a file and pass that.", Place(path), "not-records")
    return Status(stat.S_ISDIR(found.st_mode), found.st_size, str(found.st_mtime_ns))


def files_in(folder: str, named: re.Pattern[str] = _VISIBLE) -> list[str]:
    """The files directly in a folder whose names match. A broken link counts, so that it is reported."""
    if is_url(folder):
        entries = _remote(folder, lambda system, name: system.ls(name, detail=True, refresh=True))
        names = [entry["name"].rpartition("/")[2] for entry in entries if entry["type"] == "file"]
        return [f"{folder.rstrip('/')}/{name}" for name in names if named.fullmatch(name)]
    paths = [os.path.join(folder, name) for name in os.listdir(folder or ".") if named.fullmatch(name)]
    return [path for path in paths if os.path.isfile(path) or not os.path.exists(path)]


def matching(pattern: str) -> list[str]:
    if is_url(pattern):
        return _remote(pattern, lambda system, name: [system.unstrip_protocol(hit) for hit in system.glob(name)])
    return glob.glob(pattern, recursive=True)


def open_binary(path: str, size: int) -> io.RawIOBase:
    """An unbuffered, seekable file."""
    return _RemoteFile(path, size) if is_url(path) else io.FileIO(path)


def read_start(path: str, size: int, count: int) -> bytes:
    with open_binary(path, size) as file:
        return bytes(file.read(min(size, count)))


class _RemoteFile(io.RawIOBase):
    """Reads by ranged requests, so that a dropped connection costs one request."""

    def __init__(self, url: str, size: int) -> None:
        self._url, self._size, self._position = url, size, 0

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: WriteableBuffer) -> int:
        view = memoryview(buffer)
        start, end = self._position, min(self._position + len(view), self._size)
        if start >= end:
            return 0

        def fetch(system: AbstractFileSystem, name: str) -> bytes:
            data: bytes = system.cat_file(name, start=start, end=end)
            if len(data) != end - start:
                raise OSError(f"got {len(data)} of the {end - start} bytes asked for")
            return data

        view[: end - start] = _remote(self._url, fetch)
        self._position = end
        return end - start


def _remote(url: str, action: Callable[[AbstractFileSystem, str], T]) -> T:
    import tenacity  # only URLs need it

    system, name = _file_system(url)
    with_retries = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        wait=tenacity.wait_incrementing(start=0.2, increment=0.2),
        reraise=True,
    )
    try:
        return with_retries(action, system, name)
    except FileNotFoundError:
        raise
    except Exception as error:  # each storage library has its own exception types
        cause = f"the storage could not be read ({type(error).__name__}: {error})."
        raise DataError(cause, "Check the address, credentials and connection.", Place(url), "storage") from None


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, Exception) and not isinstance(error, (FileNotFoundError, PermissionError))


def _file_system(url: str) -> tuple[AbstractFileSystem, str]:
    """The file system of a URL, and the name within it."""
    try:
        import fsspec

        return fsspec.core.url_to_fs(url)
    except ImportError as error:
        advice = "Install the 'remote' extra: pip install '.[remote]' in the tf1pipe checkout."
        raise DataError(f"reading this URL needs a package that is missing ({error}).", advice, Place(url)) from None
    except ValueError as error:
        raise UsageError(f"{Place(url)}: {error}. Use a path, or a URL such as s3://bucket/name.") from None
