"""Files of fixed-length records: CIFAR and its kind, and IDX."""

from __future__ import annotations

import struct
from contextlib import ExitStack
from typing import Any, Dict, Iterator, NamedTuple

import numpy as np

from tf1pipe.errors import DataError, Place, counted
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.sources import IDX_TYPES, Source
from tf1pipe.files.streams import Stream, open_stream

FixedRecord = Dict[str, Any]  # "image", and each label by its key

_BLOCK_BYTES = 1 << 20


class FixedLayout(NamedTuple):
    """Each record is label bytes, then uint8 pixels."""

    label_keys: tuple[str, ...]  # one per label byte
    shape: tuple[int, ...] = (3, 32, 32)  # as stored
    planar: bool = True
    header_bytes: int = 0

    @property
    def record_bytes(self) -> int:
        return len(self.label_keys) + int(np.prod(self.shape))


LAYOUTS = {"cifar10": FixedLayout(("label",)), "cifar100": FixedLayout(("coarse_label", "label"))}


def layout_of(source: Source) -> FixedLayout:
    if source.kind not in LAYOUTS:
        remedy = "Convert it with 'tf1pipe convert --from cifar10' or '--from cifar100'."
        raise DataError("its size and labels fit both CIFAR-10 and CIFAR-100.", remedy, Place(source.path))
    return LAYOUTS[source.kind]


def count_fixed(source: Source, layout: FixedLayout) -> int:
    """The number of records. TensorFlow's reader would take any file, and drop what is left over."""
    if source.kind == "records" and source.size:
        remedy = "Read it as it is, or convert it without --from."
        raise DataError("this is a TFRecord file, not CIFAR or other fixed-length records.", remedy, Place(source.path))
    count, left = divmod(max(source.size - layout.header_bytes, 0), layout.record_bytes)
    if left:
        place = Place(source.path, count, source.size - left)
        cause = f"{left} bytes are left over after {counted(count, 'whole record')} of {layout.record_bytes} bytes."
        remedy = "The file is truncated or has another layout: a CIFAR-10 record has 3073 bytes, a CIFAR-100 one 3074."
        raise DataError(cause, remedy, place, "truncated")
    return count


def read_fixed(source: Source, layout: FixedLayout) -> Iterator[tuple[int, FixedRecord]]:
    """The offset and the values of each record, channels last."""
    size, labels = layout.record_bytes, len(layout.label_keys)
    count = count_fixed(source, layout)
    with open_stream(source.location, source.size, "none", layout.header_bytes) as stream:
        for index, row in enumerate(_rows(stream, source, count, np.dtype("u1"), (size,), layout.header_bytes)):
            image = row[labels:].reshape(layout.shape)
            values = dict(zip(layout.label_keys, row[:labels].tolist()))
            yield (
                layout.header_bytes + index * size,
                {"image": image.transpose(1, 2, 0) if layout.planar else image, **values},
            )


def read_idx(source: Source, limits: Limits = DEFAULT_LIMITS) -> Iterator[tuple[int, FixedRecord]]:
    """The offset and the values of each picture, with its label if the source has a label file."""
    with ExitStack() as stack:
        count, start, size, images = _open_idx(stack, source, limits)
        labels: Iterator[np.ndarray] = iter(())
        if source.labels:
            label_count, _, _, labels = _open_idx(stack, source.labels, limits)
            if label_count != count:
                cause = f"it holds {count} pictures, but {Place(source.labels.path)} holds {label_count} labels."
                raise DataError(cause, "Pass the label file that belongs to it.", Place(source.path), "mismatch")
        for index, image in enumerate(images):
            yield start + index * size, {"image": image, "label": next(labels, None)}
        next(labels, None)  # reaches the label file's own check for leftover bytes


def _open_idx(stack: ExitStack, source: Source, limits: Limits) -> tuple[int, int, int, Iterator[np.ndarray]]:
    stream = stack.enter_context(open_stream(source.location, source.size, source.compression))
    magic = stream.read(4)
    sizes = stream.read(4 * magic[3]) if len(magic) == 4 else b""
    if not sizes or magic[:2] != b"\0\0" or magic[2] not in IDX_TYPES or len(sizes) != 4 * magic[3]:
        raise DataError("this file has no whole IDX header.", "Download it again.", Place(source.path), "corrupt")
    count, *shape = struct.unpack(f">{magic[3]}I", sizes)
    dtype = np.dtype(IDX_TYPES[magic[2]])
    size = dtype.itemsize
    for side in shape:
        size *= side
    if not 0 < size <= limits.record_bytes:
        cause = f"its IDX header claims {size} bytes for each item, outside the limit of 1 to {limits.record_bytes}."
        raise DataError(cause, "Download it again, or raise --max-record-bytes.", Place(source.path), "too-large")
    start = 4 + len(sizes)
    return count, start, size, _rows(stream, source, count, dtype, tuple(shape), start)


def _rows(
    stream: Stream, source: Source, count: int, dtype: np.dtype, shape: tuple[int, ...], start: int
) -> Iterator[np.ndarray]:
    size = dtype.itemsize * int(np.prod(shape))
    done = 0
    while done < count:
        block = np.empty(min(count - done, max(1, _BLOCK_BYTES // size)) * size, np.uint8)
        filled = stream.fill(block.data)
        yield from block[: filled // size * size].view(dtype).reshape(filled // size, *shape)
        done += filled // size
        if filled < len(block):
            break
    place = Place(source.path, done, start + done * size)
    left_over = done == count and stream.read(1)
    if stream.fault:
        raise stream.fault.at(place, "Download it again.")
    if done < count:
        cause = f"the file is truncated: it holds {done} of the {count} items that it promises."
        raise DataError(cause, "Download it again.", place, "truncated")
    if left_over:
        raise DataError(f"bytes are left over after its {count} items.", "Download it again.", place, "corrupt")
