"""Writing records' files, a page of records at a time, and wording their lines."""

from __future__ import annotations

import itertools
import json
import os
from collections import defaultdict
from dataclasses import dataclass
from typing import Iterable, Iterator, NamedTuple, cast

import numpy as np

from tf1pipe.errors import DataError, Place
from tf1pipe.files.text import quote_word
from tf1pipe.formats.example.json_values import Json, to_json
from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.formats.pictures.encoding import encode_jpegs, encode_npy
from tf1pipe.readers.record import Record
from tf1pipe.schema.decode.decoder import Decoder, Label, StoredImage
from tf1pipe.schema.decode.numpy_ops import read_values, stored_values
from tf1pipe.schema.model import Field
from tf1pipe.tools.dump.encoding import Encoding, encode_masks
from tf1pipe.tools.dump.names import label_folder, safe_name

FORMAT_VERSION = 1

_PAGE_RECORDS, _PAGE_BYTES = 256, 1 << 20
_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
_to_json = json.JSONEncoder(check_circular=False).encode


class Page(NamedTuple):
    """The lines of consecutive records whose files are complete."""

    labels: str
    manifest: str
    records: int
    last: int  # the number of the last of them
    place: Place


@dataclass
class _File:
    name: str
    content: bytes | np.ndarray  # an array is still to become a JPEG

    @property
    def size(self) -> int:
        return self.content.nbytes if isinstance(self.content, np.ndarray) else len(self.content)


class _Entry(NamedTuple):
    files: list[_File]
    line: str
    manifest: Json


class PageWriter(NamedTuple):
    folder: str
    decoder: Decoder
    encoding: Encoding
    by_label: bool
    per_folder: int | None
    skips: bool
    fingerprint: str
    foreign: frozenset[str] = frozenset()  # files in the folder that no dump wrote

    def write(self, items: Iterable[Record | DataError]) -> Iterator[Page | DataError]:
        """Write the records' files. A bad record's error is yielded in its turn, and ends it all unless ``skips``."""
        entries: list[_Entry] = []
        size = 0
        try:
            for item in items:
                entry = item if isinstance(item, DataError) else self._entry(item)
                if isinstance(entry, _Entry):
                    entries.append(entry)
                    size += sum(file.size for file in entry.files)
                if isinstance(entry, DataError) or len(entries) == _PAGE_RECORDS or size >= _PAGE_BYTES:
                    page, entries, size = entries, [], 0
                    yield from self._write_page(page)
                if isinstance(entry, DataError):
                    yield entry
                    if not self.skips:
                        return
        except DataError:
            yield from self._write_page(entries)
            raise
        yield from self._write_page(entries)

    def _entry(self, record: Record) -> _Entry | DataError:
        try:
            return self._describe(record)
        except DataError as error:
            return error.at(record._place)

    def _describe(self, record: Record) -> _Entry:
        decoder, schema = self.decoder, self.decoder.schema
        number, names = record._number + 1, record.label_names if self._has_names() else []
        stem = f"{label_folder(names)}/" if self.by_label else ""
        stem += f"{(number - 1) // self.per_folder:05d}/{number}" if self.per_folder else str(number)
        files = []
        for field, prefix, images in self._pictures(record):
            for at, image in enumerate(images, 1):
                extension, data = self.encoding.encode(decoder, field, image)
                files.append(_File(f"{stem}{prefix}{f'.{at}' if at > 1 else ''}.{extension}", data))
        manifest = {"format_version": FORMAT_VERSION, "file": files[0].name, "number": number, "source": record.path}
        manifest.update(index=record.index, offset=record.offset)
        if decoder.has_array_label(record.label):
            if record.label.dtype == object:
                raise DataError("its label is several arrays of different shapes, which one .npy file cannot hold.")
            files.append(_File(f"{stem}.label.npy", encode_npy(record.label)))
            words, manifest["label"] = [files[-1].name], files[-1].name
        else:
            words, manifest["label"] = _label_words(record.label)
        if names and (schema.class_names or schema.label_text):
            manifest["label_names"] = names
        boxes, masks = record.boxes, record.masks
        if boxes is not None:
            manifest["boxes"] = [dict(zip(("ymin", "xmin", "ymax", "xmax"), to_json(box))) for box in boxes]
        if masks is not None and masks.size and schema.masks:
            files += [_File(f"{stem}.{name}", data) for name, data in encode_masks(masks, schema.masks.many)]
        if len(files) > 1:
            manifest["other_files"] = [file.name for file in files[1:]]
        manifest["features"] = record._small_features
        manifest["job"] = self.fingerprint
        return _Entry(files, " ".join([files[0].name, *words]), manifest)

    def _has_names(self) -> bool:
        return bool(self.by_label or self.decoder.schema.class_names or self.decoder.schema.label_text)

    def _pictures(self, record: Record) -> Iterator[tuple[Field, str, Iterable[StoredImage]]]:
        schema, image = self.decoder.schema, record.image
        assert schema.image is not None
        is_single = record._small is not None  # it came by the fast path, so the record need not be parsed
        is_several = schema.image.many or (not is_single and len(stored_values(schema.image, record._example)) > 1)
        yield schema.image, "", image if is_several and not isinstance(image, Picture) else [image]
        if not schema.other_images:
            return
        short = [field.key.rpartition("/")[2] for field in schema.other_images]
        for field, name in zip(schema.other_images, short):
            is_clear = short.count(name) == 1 and name[:1].isalpha() and name not in ("mask", "label")
            prefix = safe_name(name if is_clear else f"key-{field.key}")
            images = read_values(field, record._example, self.decoder.limits)
            yield field, f".{prefix}", [self.decoder.pixels(field, one) for one in images]

    def _write_page(self, entries: list[_Entry]) -> Iterator[Page]:
        jpegs = defaultdict(list)
        for file in itertools.chain.from_iterable(entry.files for entry in entries):
            if isinstance(file.content, np.ndarray):
                jpegs[file.content.shape].append((file, file.content))
        for alike in jpegs.values():
            for (file, _), data in zip(alike, encode_jpegs([array for _, array in alike])):
                file.content = data
        done = 0
        try:
            for entry in entries:
                for file in entry.files:
                    self._write_file(file.name, cast(bytes, file.content))
                done += 1
        except (OSError, DataError):
            yield from _page(entries[:done])
            raise
        yield from _page(entries)

    def _write_file(self, name: str, data: bytes) -> None:
        path = f"{self.folder}/{name}"
        if name in self.foreign:
            raise DataError(
                "this file is in the way, and no dump wrote it.", "Move it, or dump elsewhere.", Place(path)
            )
        try:
            try:
                descriptor = os.open(path, _FLAGS, 0o666)
            except FileNotFoundError:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                descriptor = os.open(path, _FLAGS, 0o666)
            try:
                while data:
                    data = data[os.write(descriptor, data) :]
            finally:
                os.close(descriptor)
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None


def _page(entries: list[_Entry]) -> Iterator[Page]:
    if entries:
        last = entries[-1].manifest
        labels = "".join([entry.line + "\n" for entry in entries])
        manifest = "".join([_to_json(entry.manifest) + "\n" for entry in entries])
        yield Page(labels, manifest, len(entries), last["number"], Place(last["source"], last["index"], last["offset"]))


def _label_words(label: Label) -> tuple[list[str], object]:
    """The label as words for ``labels.txt``, and as JSON."""
    if isinstance(label, np.integer):
        return [str(label)], int(label)
    if label is None:
        return [], None
    if isinstance(label, str):
        return [quote_word(label)], str(label)
    values = np.ravel(label)
    if values.dtype.kind in "UO":
        return [quote_word(text) for text in values.tolist()], values.tolist()
    listed = to_json(values.astype(np.int64) if values.dtype == bool else values)
    listed = [str(value) if isinstance(value, complex) else value for value in listed]
    return list(map(str, listed)), listed if np.ndim(label) else listed[0]
