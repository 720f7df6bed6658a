"""The dataset twin of each reader."""

from __future__ import annotations

import os
import re
from functools import partial
from typing import TYPE_CHECKING, Iterable, Sequence

from tf1pipe.errors import Place, counted, warn
from tf1pipe.graph.compat import as_written, map_dataset, tensorflow
from tf1pipe.graph.lifting.plan import Reader

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Tensor
    from tensorflow.compat.v1.data import Dataset

_FRAME_BYTES = 16  # around each record of a TFRecord file
_TEXT_SEARCHED = 256 << 20  # bytes, so that a huge input starts soon
_TEXT_CHUNK = 4 << 20
_INNER_RETURN = re.compile(rb"\r[^\n]")


def records_of(name: Tensor, reader: Reader, is_exact: bool) -> Dataset:
    """The values in one file. ``is_exact`` is what :func:`has_exact_twin` says of all the files."""
    tf = tensorflow()
    if reader.kind == "tfrecord":
        return tf.data.TFRecordDataset(name, reader.compression)
    if reader.kind == "text":
        lines = tf.data.TextLineDataset(name) if is_exact else _lines(tf.io.read_file(name))
        return lines.skip(reader.skip_header_lines)
    if reader.kind == "fixed" and is_exact:
        return tf.data.FixedLengthRecordDataset(name, reader.record_bytes, reader.header_bytes, reader.footer_bytes)
    if reader.kind == "fixed":
        return _cut(tf.io.read_file(name), reader)
    return tf.data.Dataset.from_tensors(only_record_of(name, reader))


def only_record_of(name: Tensor, reader: Reader) -> Tensor:
    return tensorflow().io.read_file(name) if reader.kind == "whole" else name


def with_keys(records: Dataset, name: Tensor, reader: Reader) -> Dataset:
    """Pairs of the key that the reader gives, and the value."""
    tf = tensorflow()
    if reader.has_one_record_a_file:
        return map_dataset(records, lambda value: (name, value))

    def step(position: Tensor, value: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        length = tf.cast(tf.strings.length(value), tf.int64) + _FRAME_BYTES if reader.kind == "tfrecord" else 1
        return position + length, (tf.strings.join([name, tf.as_string(position)], ":"), value)

    first = reader.skip_header_lines + 1 if reader.kind == "text" else 0  # lines are counted from 1
    return records.apply(tf.data.experimental.scan(tf.constant(first, tf.int64), as_written(step)))


def has_exact_twin(names: Sequence[bytes] | None, reader: Reader) -> bool:
    """Whether tf.data's own class reads these files as the reader does. If not, each is read whole and cut up."""
    if reader.kind not in ("text", "fixed"):
        return True
    if names is None:
        return False
    gfile = tensorflow().io.gfile
    # A missing file is an error only when it is reached, as with the reader.
    present = (name for name in dict.fromkeys(names) if gfile.exists(name) and not gfile.isdir(name))
    return not _has_inner_return(present) if reader.kind == "text" else _divide_exactly(present, reader)


def _has_inner_return(names: Iterable[bytes]) -> bool:
    """The reader keeps a carriage return that does not end a line, and ``TextLineDataset`` drops it."""
    searched = 0
    for name in names:
        with tensorflow().io.gfile.GFile(name, "rb") as file:
            last = b""
            for chunk in iter(partial(file.read, _TEXT_CHUNK), b""):
                if _INNER_RETURN.search(last + chunk):
                    return True
                last, searched = chunk[-1:], searched + len(chunk)
                if searched >= _TEXT_SEARCHED:
                    return False
    return False


def _divide_exactly(names: Iterable[bytes], reader: Reader) -> bool:
    """``FixedLengthRecordDataset`` has no hop, and refuses a part of a record."""
    if reader.compression or reader.hop_bytes not in (0, reader.record_bytes):
        return False
    sizes = {name: tensorflow().io.gfile.stat(name).length for name in names}
    bodies = {name: size - reader.header_bytes - reader.footer_bytes for name, size in sizes.items()}
    uneven = [name for name, body in bodies.items() if body > 0 and body % reader.record_bytes]
    if uneven:
        rest = counted(bodies[uneven[0]] % reader.record_bytes, "byte")
        warn(
            f"{Place(os.fsdecode(uneven[0]))} has {rest} after its last whole record, which the dataset leaves out as "
            f"the reader does. Check that the file is complete, and that record_bytes={reader.record_bytes} is right."
        )
    return not uneven and all(body >= 0 for body in bodies.values())


def _lines(content: Tensor) -> Dataset:
    tf = tensorflow()
    pieces = tf.strings.split([content + "\n"], "\n").values[:-1]  # at least one, even of an empty file
    lengths = tf.strings.length(pieces)
    starts = tf.zeros_like(lengths)
    has_return = tf.equal(tf.strings.substr(pieces, tf.maximum(lengths - 1, 0), starts + 1), "\r")
    lines = tf.strings.substr(pieces, starts, lengths - tf.cast(has_return, tf.int32))
    count = tf.size(lines) - tf.cast(tf.equal(lines[-1], ""), tf.int32)  # no line begins at the end of the file
    return tf.data.Dataset.from_tensor_slices(lines[:count])


def _cut(content: Tensor, reader: Reader) -> Dataset:
    tf = tensorflow()
    if reader.compression:
        content = tf.io.decode_compressed(content, reader.compression)
    length = tf.constant(reader.record_bytes, tf.int64)
    last_start = tf.cast(tf.strings.length(content), tf.int64) - reader.footer_bytes - length
    starts = tf.data.Dataset.range(reader.header_bytes, last_start + 1, reader.hop_bytes or reader.record_bytes)
    return map_dataset(starts, lambda start: tf.strings.substr(content, start, length))
