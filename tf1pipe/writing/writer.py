"""Writing record files from Python, without TensorFlow."""

from __future__ import annotations

import os
from typing import Any, Mapping, Sequence

from tf1pipe.errors import DataError, UsageError
from tf1pipe.formats.example.conventions import to_features
from tf1pipe.formats.example.features import serialize_example
from tf1pipe.writing.output import Output
from tf1pipe.writing.plan import Plan


class Writer:
    """Writes dictionaries of NumPy values, numbers, text and bytes as Examples.

    The files appear when the ``with`` block ends, and not at all if it raises. With ``shards`` (a number, or
    ``"auto"``), ``path`` is their prefix. ``class_names``, a list or a mapping from ids, go in a file beside them.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        compression: str | None = None,
        shards: int | str | None = None,
        class_names: Sequence[str] | Mapping[int, str] | None = None,
        overwrite: bool = False,
    ) -> None:
        self._plan = Plan(os.fsdecode(path), shards, compression=compression)
        names = (
            class_names.items()
            if isinstance(class_names, Mapping)
            else enumerate(() if class_names is None else class_names)
        )
        self._names = {int(id_): str(name) for id_, name in names}
        self._overwrite = overwrite
        self._output: Output | None = None
        self.paths: list[str] = []  # the record files, once the block has ended

    def __enter__(self) -> Writer:
        if self._output is not None:
            raise UsageError("this Writer is already open.")
        self._output = Output(self._plan, self._overwrite)
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        output, self._output = self._output, None
        if output is None:
            if kind is None:
                raise DataError("a write failed, so nothing was saved.", "Free disk space and write the records again.")
        elif kind is None:
            output.finish(self._names)
            self.paths = list(output.counts)
        else:
            output.abandon()

    def write(self, record: Mapping[str, Any]) -> None:
        """``image`` is an array (channels last) or the bytes of an encoded picture; ``label`` is its label."""
        if self._output is None:
            raise UsageError("a Writer works inside its block: 'with tf1pipe.Writer(path) as writer:'.")
        if not isinstance(record, Mapping):
            raise UsageError(f"write takes a dictionary such as {{'image': array, 'label': 3}}, not {record!r:.60}.")
        try:
            payload = serialize_example(to_features(record))
        except DataError as error:
            raise DataError(
                f"'image' {error.cause}", "Pass raw pixels as an array, so that their shape is stored."
            ) from None
        try:
            self._output.add(payload)
        except OSError:
            # Part of a frame may be on disk, so a caller who catches this must not get a file.
            self._output.abandon()
            self._output = None
            raise
