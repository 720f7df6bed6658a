"""What kind of file a path is, told by its content."""

from __future__ import annotations

import re
from typing import NamedTuple

from tf1pipe.errors import DataError, Place
from tf1pipe.files import storage
from tf1pipe.files.signatures import is_header, sniff_format
from tf1pipe.files.streams import inflate_start, sniff_compression

CIFAR_PIXELS = 3072
CIFAR_CLASSES = {"cifar10": (10,), "cifar100": (20, 100)}  # one entry per label byte
IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}

_UNPACK = "Unpack it, and pass the record files in it."
_CONVERT = "To make records from it, use 'tf1pipe convert'."
_FOREIGN = [
    (rb"version https://git-lfs", "a Git LFS pointer", "Run 'git lfs pull' to fetch the real file."),
    (rb"PK\x03\x04|PK\x05\x06", "a zip archive", f"{_UNPACK} For an .npz file, use 'tf1pipe convert'."),
    (rb"(?s).{257}ustar", "a tar archive", _UNPACK),
    (rb"7z\xbc\xaf|Rar!\x1a", "an archive", _UNPACK),
    (rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "a bzip2, xz or zstd file", "Decompress it first."),
    (rb"\x1f\x8b\x08", "compressed twice", "Decompress it once with gunzip."),
    (rb"\x93NUMPY", "a NumPy array", _CONVERT),
    (rb"\x89HDF|PAR1|%PDF", "an HDF5, Parquet or PDF file", "Pass the TFRecord files."),
    (rb"\x80[\x02-\x05][}\x95]", "a pickle", "Pickles are never opened. For CIFAR, download the binary version."),
    (rb"(?i)\s*<(!doctype|html|\?xml)", "a web page", "The download probably failed. Fetch the file again."),
    (rb"[^\x00-\x08\x0e-\x1f]{12,}\Z", "a text file", "Pass the TFRecord files."),
]


class Source(NamedTuple):
    """One input file."""

    path: str  # as the user gave it
    kind: str  # records, cifar10, cifar100, cifar (either fits), idx, idx-labels, foreign or unknown
    compression: str
    size: int
    stamp: str
    location: str  # the path made absolute, which holds in another working folder and on a cluster's workers
    fault: DataError | None = None  # why a foreign file cannot be read
    labels: Source | None = None  # the other half of an IDX pair

    @property
    def is_framed(self) -> bool:
        """Whether to read it as frames. An unknown file may be records whose first header is damaged."""
        return self.kind in ("records", "unknown")

    @property
    def can_be_cut(self) -> bool:
        """Whether reading can start in the middle."""
        return self.is_framed and self.compression == "none"


def identify(path: str) -> Source:
    """Look at the start of a file."""
    found = storage.status(path)
    if found is None:
        raise missing(path)
    start = storage.read_start(path, found.size, 4096)
    compression = sniff_compression(start)
    content = inflate_start(start, compression, 512)
    source = Source(path, "records", compression, found.size, found.stamp, storage.absolute(path))
    if is_header(content) or not found.size:
        return source
    if _is_idx(content):
        return source._replace(kind="idx" if content[3] > 2 else "idx-labels")
    cifar = _cifar_kind(path, found.size)
    if cifar:
        return source._replace(kind=cifar, compression="none")
    picture = sniff_format(content)
    known = [(f"a {picture.upper()} picture", _CONVERT.replace(" it,", " a folder of pictures,"))] if picture else []
    known += [(what, remedy) for pattern, what, remedy in _FOREIGN if re.match(pattern, content)]
    if known:
        fault = DataError(f"this is {known[0][0]}, not a TFRecord file.", known[0][1], Place(path), "not-records")
        return source._replace(kind="foreign", fault=fault)
    return source._replace(kind="unknown")


def missing(path: str) -> DataError:
    remedy = "Check the path and the working folder."
    if not path.isprintable():
        remedy = "The name holds a control character: in Python, write Windows paths with / or as r'...'."
    return DataError("no such file or folder.", remedy, Place(path), "missing")


def check_unchanged(source: Source) -> None:
    """Raise if the file is no longer the one that was identified."""
    if storage.status(source.location) != (False, source.size, source.stamp):
        remedy = "Wait until its writer has finished, then read it again."
        raise DataError("the file changed while it was being read.", remedy, Place(source.path), "changed")


def _is_idx(start: bytes) -> bool:
    """Its signature is short enough to begin a CIFAR record too, so the sizes after it must be plausible."""
    if len(start) < 8 or start[:2] != b"\0\0" or start[2] not in IDX_TYPES or not 1 <= start[3] <= 4:
        return False
    sides = [int.from_bytes(start[at : at + 4], "big") for at in range(8, 4 + 4 * start[3], 4)]
    return start[4] < 8 and all(side < 1 << 24 for side in sides) and (any(start[4:8]) or len(start) <= 20)


def _cifar_kind(path: str, size: int) -> str | None:
    """CIFAR has no signature: the evidence is the size, and label bytes in range where each record starts."""
    if size <= CIFAR_PIXELS:
        return None
    start = storage.read_start(path, size, 100 * (CIFAR_PIXELS + 2))
    plausible, exact = [], []
    for kind, classes in CIFAR_CLASSES.items():
        stride = CIFAR_PIXELS + len(classes)
        whole = start[: len(start) // stride * stride]
        if whole and all(max(whole[at::stride]) < limit for at, limit in enumerate(classes)):
            plausible.append(kind)
            if size % stride == 0:
                exact.append(kind)
    if len(exact) == 2:
        return "cifar"
    if exact:
        return exact[0] if any(start) or path.endswith(".bin") else None
    # Leftover bytes are reported when the file is read.
    return plausible[0] if plausible and path.endswith(".bin") and any(start) else None
