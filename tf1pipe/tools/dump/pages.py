"""What each record becomes, a page of records at a time: its files' bytes, and its lines."""

from __future__ import annotations

import itertools
import json
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Iterable, Iterator, NamedTuple, Sequence, cast

import numpy as np

from tf1pipe.errors import DataError, Place, without_credentials
from tf1pipe.files.text import quote_word
from tf1pipe.formats.example.json_values import Json, to_json
from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.formats.pictures.encoding import encode_jpegs, encode_npy
from tf1pipe.readers.record import Record
from tf1pipe.schema.decode.decoder import Decoder, Label, StoredImage
from tf1pipe.schema.decode.numpy_ops import read_values, stored_values
from tf1pipe.schema.model import Field
from tf1pipe.tools.dump.encoding import Encoding, encode_masks
from tf1pipe.tools.dump.left_out import KeyFinder
from tf1pipe.tools.dump.names import label_folder, safe_name

FORMAT_VERSION = 1

_PAGE_RECORDS, _PAGE_BYTES = 256, 1 << 20
_source_name = lru_cache(maxsize=1)(without_credentials)
_to_json = json.JSONEncoder(check_circular=False).encode


class Page(NamedTuple):
    """The lines of consecutive records whose files are complete."""

    labels: str
    manifest: str
    records: int
    last: int  # the number of the last of them
    place: Place
    left_out: tuple[str, ...]  # keys


@dataclass
class File:
    name: str
    content: bytes | np.ndarray  # an array is still to become a JPEG

    @property
    def size(self) -> int:
        return self.content.nbytes if isinstance(self.content, np.ndarray) else len(self.content)

    @property
    def data(self) -> bytes:
        return cast(bytes, self.content)


class Entry(NamedTuple):
    files: list[File]
    line: str
    manifest: Json
    path: str  # of the source, as it was given
    left_out: Sequence[str]  # keys


class PageMaker(NamedTuple):
    decoder: Decoder
    encoding: Encoding
    by_label: bool
    per_folder: int | None
    skips: bool
    fingerprint: str
    has_names: bool  # whether the labels have any

    def pages(self, items: Iterable[Record | DataError]) -> Iterator[list[Entry] | DataError]:
        """A bad record's error is yielded in its turn, and ends it all unless ``skips``."""
        entries: list[Entry] = []
        size, find_left_out = 0, KeyFinder(self.decoder.schema)
        try:
            for item in items:
                entry = item if isinstance(item, DataError) else self._entry(item, find_left_out)
                if isinstance(entry, Entry):
                    entries.append(entry)
                    size += sum(file.size for file in entry.files)
                if isinstance(entry, DataError) or len(entries) == _PAGE_RECORDS or size >= _PAGE_BYTES:
                    page, entries, size = entries, [], 0
                    yield from _with_jpegs(page)
                if isinstance(entry, DataError):
                    yield entry
                    if not self.skips:
                        return
        except DataError:
            yield from _with_jpegs(entries)
            raise
        yield from _with_jpegs(entries)

    def _entry(self, record: Record, find_left_out: KeyFinder) -> Entry | DataError:
        try:
            return self._describe(record, find_left_out)
        except DataError as error:
            return error.at(record._place)

    def _describe(self, record: Record, find_left_out: KeyFinder) -> Entry:
        decoder, schema = self.decoder, self.decoder.schema
        number, names = record._number + 1, record.label_names if self.by_label or self.has_names else []
        stem = f"{label_folder(names)}/" if self.by_label else ""
        stem += f"{(number - 1) // self.per_folder:05d}/{number}" if self.per_folder else str(number)
        files = []
        for field, prefix, images in self._pictures(record):
            for at, image in enumerate(images, 1):
                extension, data = self.encoding.encode(decoder, field, image)
                files.append(File(f"{stem}{prefix}{f'.{at}' if at > 1 else ''}.{extension}", data))
        manifest: Json = {"format_version": FORMAT_VERSION, "file": files[0].name, "number": number}
        manifest.update(source=_source_name(record.path), index=record.index, offset=record.offset)
        if decoder.has_array_label(record.label):
            if record.label.dtype == object:
                raise DataError("its label is several arrays of different shapes, which one .npy file cannot hold.")
            files.append(File(f"{stem}.label.npy", encode_npy(record.label)))
            words, manifest["label"] = [files[-1].name], files[-1].name
            picture = self.encoding.encode_label(record.label)
            files += [File(f"{stem}.label.png", picture)] if picture else []
        else:
            words, manifest["label"] = label_words(record.label)
        if names and self.has_names:
            manifest["label_names"] = names
        boxes, masks = record.boxes, record.masks
        if boxes is not None:
            manifest["boxes"] = [dict(zip(("ymin", "xmin", "ymax", "xmax"), to_json(box))) for box in boxes]
        if masks is not None and masks.size and schema.masks:
            files += [File(f"{stem}.{name}", data) for name, data in encode_masks(masks, schema.masks.many)]
        if len(files) > 1:
            manifest["other_files"] = [file.name for file in files[1:]]
        manifest["features"] = record._small_features
        manifest["job"] = self.fingerprint
        line = " ".join([files[0].name, *words])
        return Entry(files, line, manifest, record.path, find_left_out(record, manifest["features"]))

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


def _with_jpegs(entries: list[Entry]) -> Iterator[list[Entry]]:
    """The entries, if there are any, with their arrays encoded."""
    jpegs = defaultdict(list)
    for file in itertools.chain.from_iterable(entry.files for entry in entries):
        if isinstance(file.content, np.ndarray):
            jpegs[file.content.shape].append((file, file.content))
    for alike in jpegs.values():
        for (file, _), data in zip(alike, encode_jpegs([array for _, array in alike])):
            file.content = data
    if entries:
        yield entries


def page_of(entries: list[Entry]) -> Page:
    labels = "".join([entry.line + "\n" for entry in entries])
    manifest = "".join([_to_json(entry.manifest) + "\n" for entry in entries])
    last = entries[-1].manifest
    place = Place(entries[-1].path, last["index"], last["offset"])
    left_out = tuple(dict.fromkeys(key for entry in entries for key in entry.left_out))
    return Page(labels, manifest, len(entries), last["number"], place, left_out)


def label_words(label: Label) -> tuple[list[str], object]:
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
