"""Records to the arrays ``images`` and ``labels`` of one ``.npz`` file, without holding the pictures in memory."""

from __future__ import annotations

import shutil
import zipfile
from typing import IO, Callable, NamedTuple, Sequence

import numpy as np

from tf1pipe.errors import DataError, Place
from tf1pipe.files.limits import Limits
from tf1pipe.files.sources import Source
from tf1pipe.readers import flow
from tf1pipe.readers.base import read_items
from tf1pipe.readers.engines import Engine
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.model import Schema
from tf1pipe.schema.order import Order
from tf1pipe.writing.staging import Staging

_REMEDIES = {
    "images": "Pass --resize HxW, and --channels for a mix of grey and colour.",
    "labels": "Pass --label-key '' to leave the labels out, or use tf1pipe.load, which gives a list.",
}


def write_npz(
    sources: Sequence[Source],
    schema: Schema,
    limits: Limits,
    path: str,
    staging: Staging,
    on_bad: Callable[[DataError], None],
    progress: Callable[[int], None],
) -> int:
    """The caller commits ``staging``."""
    names = ["images", "labels"] if schema.label else ["images"]
    columns = {name: _Column(name, staging.scratch()) for name in names}
    count = 0
    try:
        items = read_items(Engine(Decoder(schema, limits)), sources, Order(), True)
        for count, record in enumerate(flow.without_bad(items, on_bad), 1):
            place = record._place if ".partial" not in record.path else Place(path, record.index)
            for column, value in zip(columns.values(), (record.image, record.label)):
                column.add(np.asarray(value), place)
            if count % 256 == 0:
                progress(count)
        with staging.open(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, column in columns.items():
                # ZipInfo's fixed date keeps the bytes the same from run to run.
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    column.save(member, count)
    finally:
        for column in columns.values():
            column.file.close()
    return count


class _Form(NamedTuple):
    dtype: str
    shape: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.dtype} {self.shape}"


class _Column:
    def __init__(self, name: str, scratch: str) -> None:
        self.name, self.file = name, open(scratch, "w+b")  # noqa: SIM115
        self.form: _Form | None = None
        self.texts: list[np.ndarray] = []  # their dtype is known only with the longest

    def add(self, value: np.ndarray, place: Place) -> None:
        form = _Form("text" if value.dtype.kind == "U" else value.dtype.name, value.shape)
        self.form = self.form or form
        if form != self.form or value.dtype == object:
            cause = f"one array cannot hold the {self.name}: this is {form}, and the first {self.form}."
            raise DataError(cause, _REMEDIES[self.name], place)
        if form.dtype == "text":
            self.texts.append(value)
        else:
            self.file.write(value.tobytes())

    def save(self, member: IO[bytes], count: int) -> None:
        if self.texts or self.form is None:
            np.lib.format.write_array(member, np.array(self.texts), allow_pickle=False)
            return
        header = {"descr": np.dtype(self.form.dtype).str, "fortran_order": False, "shape": (count, *self.form.shape)}
        np.lib.format.write_array_header_1_0(member, header)
        self.file.seek(0)
        shutil.copyfileobj(self.file, member, 1 << 20)
