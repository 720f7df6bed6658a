"""Telling the kind of a source, and opening it."""

from __future__ import annotations

import glob
import os
import re
from contextlib import suppress
from typing import Mapping, NamedTuple, Sequence

from tf1pipe.errors import DataError, Place, UsageError
from tf1pipe.files import storage
from tf1pipe.files.limits import DEFAULT_LIMITS, Limits
from tf1pipe.files.paths import expand, natural_key, pair_idx, resolve
from tf1pipe.files.signatures import sniff_format
from tf1pipe.files.sources import Source, identify, missing
from tf1pipe.formats import fixed
from tf1pipe.schema.label_maps import LabelMap, given_label_map
from tf1pipe.schema.overrides import Overrides
from tf1pipe.tools.convert.importers import Dataset
from tf1pipe.tools.convert.importers.arrays import array_dataset
from tf1pipe.tools.convert.importers.binaries import fixed_dataset, idx_dataset
from tf1pipe.tools.convert.importers.choosing import chosen_items
from tf1pipe.tools.convert.importers.folders import folder_dataset
from tf1pipe.tools.convert.importers.lists import list_dataset
from tf1pipe.tools.convert.importers.records import Edit, record_dataset
from tf1pipe.tools.selection.model import Selection

KINDS = ("cifar10", "cifar100", "fixed", "idx", "folder", "list", "arrays", "tfrecord")
ALIASES = {"cifar": "cifar", "csv": "list", "tsv": "list", "npz": "arrays", "npy": "arrays", "tfrecords": "tfrecord"}

_OF_SOURCE = {"records": "tfrecord", "idx-labels": "idx"}


class SourceOptions(NamedTuple):
    kind: str | None = None
    given: Overrides = Overrides()
    limits: Limits = DEFAULT_LIMITS
    label_column: str | None = None
    label_bytes: int = 1
    header_bytes: int = 0
    in_graph: bool = False
    selection: Selection = Selection()


def open_dataset(names: Sequence[str], options: SourceOptions, edit: Edit | None = None) -> Dataset:
    """``edit`` is for the records that a dump would read, numbered as it would number them."""
    kind = ALIASES.get(options.kind or "", options.kind)
    if kind is None and options.in_graph:
        kind = "cifar"
    kind = kind or _kind_of_all(names)
    if options.in_graph and kind not in ("cifar", "cifar10", "cifar100", "fixed"):
        raise UsageError("the queue engine reads CIFAR and other fixed-length records. Use 'tf1pipe convert'.")
    if edit and (options.in_graph or kind in ("fixed", "folder", "list", "arrays")):
        remedy = "Pass the files that were dumped. To make records of a dump's pictures, pass its list alone."
        raise UsageError(f"--relabel changes record, CIFAR or IDX files, read with the direct engine. {remedy}")
    if kind == "tfrecord" or edit:
        return record_dataset(resolve(names), options.given, options.limits, options.selection, edit)
    return chosen_items(_other_dataset(names, kind, options), options.selection)


def _other_dataset(names: Sequence[str], kind: str, options: SourceOptions) -> Dataset:
    if options.given.layout == "whc":
        raise UsageError("layout whc is for record files whose feature lists hold columns. Pass hwc or chw.")
    label_map = _label_map(options.given)
    if kind == "idx":
        return idx_dataset(pair_idx([source for name in names for source in expand(name)]), options.limits, label_map)
    paths = [path for name in names for path in _existing(name)]
    if kind == "folder":
        return folder_dataset(paths, label_map)
    if kind == "list":
        lists = [os.path.join(path, "labels.txt") if os.path.isdir(path) else path for path in paths]
        return list_dataset(lists, options.label_column, label_map)
    if kind == "arrays":
        return array_dataset(paths, options.given, options.limits, label_map)
    sources = [source for path in paths for source in _binaries(path)]
    kind = _cifar_kind(sources) if kind == "cifar" else kind
    layout = fixed.LAYOUTS.get(kind) or _given_layout(options)
    return fixed_dataset(sources, kind, layout, options.in_graph, label_map)


def _label_map(given: Overrides) -> LabelMap | None:
    if isinstance(given.label_map, Mapping):
        return LabelMap.of_pairs(given.label_map.items())
    return None if given.label_map is None else given_label_map(given.label_map)


def _kind_of_all(names: Sequence[str]) -> str:
    kinds = {_kind_of(name): name for name in names}
    if len(kinds) > 1:
        listed = " and ".join(f"{Place(name)} is {kind}" for kind, name in kinds.items())
        raise UsageError(f"the sources are of different kinds: {listed}. Convert them apart, or pass --from.")
    return kinds.popitem()[0]


def _kind_of(name: str) -> str:
    if os.path.isdir(name):
        if all(os.path.isfile(os.path.join(name, one)) for one in ("labels.txt", "manifest.jsonl")):
            return "list"
        with suppress(DataError):
            return _kind_of_source(expand(name)[0])
        return "cifar" if glob.glob(os.path.join(glob.escape(name), "*_batch*.bin")) else "folder"
    if not os.path.exists(name) and glob.glob(name) and all(map(os.path.isdir, glob.glob(name))):
        return _kind_of(glob.glob(name)[0])
    return _kind_of_source(expand(name)[0])


def _kind_of_source(source: Source) -> str:
    if not source.size:
        raise DataError("this file is empty.", "Check that the copy is complete.", Place(source.path), "empty")
    if source.kind not in ("foreign", "unknown"):
        return "cifar" if source.kind.startswith("cifar") else _OF_SOURCE.get(source.kind, source.kind)
    start = storage.read_start(source.path, source.size, 64)
    if start.startswith((b"\x93NUMPY", b"PK")) or re.search(r"(?i)\.np[yz]$", source.path):
        if re.search(r"(?i)\.(xlsx|ods)$", source.path):
            raise DataError("this is a workbook.", "Save the sheet as CSV and pass that.", Place(source.path))
        return "arrays"
    is_text = source.fault and "text file" in source.fault.cause
    if not sniff_format(start) and (is_text or re.search(r"(?i)\.(txt|csv|tsv|tab|lst)$", source.path)):
        return "list"
    if source.fault:
        raise source.fault
    return "cifar" if source.path.endswith(".bin") else "tfrecord"


def _existing(name: str) -> list[str]:
    paths = [name] if os.path.exists(name) else sorted(glob.glob(name, recursive=True), key=natural_key)
    if not paths:
        raise missing(name)
    return paths


def _binaries(path: str) -> list[Source]:
    if not os.path.isdir(path):
        return [identify(path)]
    found = [identify(one) for one in sorted(storage.files_in(path), key=natural_key)]
    found = [one for one in found if one.kind.startswith("cifar") or one.path.endswith(".bin")]
    if not found:
        raise DataError("this folder holds no .bin files.", "Download CIFAR's binary version.", Place(path))
    return found


def _cifar_kind(sources: Sequence[Source]) -> str:
    kinds = {source.kind: source for source in sources if source.kind in fixed.LAYOUTS}
    if len(kinds) > 1:
        raise UsageError(f"{Place(kinds['cifar10'].path)} is CIFAR-10, but {Place(kinds['cifar100'].path)} CIFAR-100.")
    if kinds:
        return kinds.popitem()[0]
    first = sources[0]
    if first.fault:
        raise first.fault
    if first.kind == "cifar":
        fixed.layout_of(first)
    return "cifar100" if first.size and first.size % fixed.LAYOUTS["cifar100"].record_bytes == 0 else "cifar10"


def _given_layout(options: SourceOptions) -> fixed.FixedLayout:
    given, layout = options.given.shape or (), options.given.layout
    shape = tuple(size for size in given if isinstance(size, int) and size > 0)
    if shape != given or len(shape) not in (2, 3):
        raise UsageError("--from fixed needs the pictures' --shape as stored, such as 3,32,32 or 28,28.")
    planar = len(shape) == 3 and (layout == "chw" if layout else shape[0] <= 4 < shape[2])
    label_keys = [f"label_{at}" for at in range(options.label_bytes - 1)]
    if options.label_bytes > 0:
        label_keys.append("label")
    return fixed.FixedLayout(tuple(label_keys), shape, planar, options.header_bytes)
