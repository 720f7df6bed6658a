"""What ``convert`` reads. Each kind of source gives a :class:`Dataset`."""

from __future__ import annotations

from typing import Any, Iterable, Mapping, NamedTuple, Sequence

from tf1pipe.errors import DataError, Place
from tf1pipe.schema.infer.inference import Inference

CLASS_TEXT, FILE_NAME = "image/class/text", "image/filename"


class Item(NamedTuple):
    """One record to be. Its picture is an array in ``values``, in the file ``path``, or inside ``payload``."""

    place: Place
    values: dict[str, Any]
    path: str | None = None
    payload: bytes | None = None


class Dataset(NamedTuple):
    description: str
    items: Iterable[Item | DataError]
    inputs: Sequence[str]  # the files that are read, which are never written to
    size: int  # of the input, in bytes
    class_names: Mapping[int, str] = {}
    total: int | None = None
    inference: Inference | None = None  # about the payloads, if they are records already
    has_files: bool = False  # whether the items name picture files
    is_whole: bool = True  # whether the items are all that the inputs hold, unchanged
