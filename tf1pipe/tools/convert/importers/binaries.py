"""CIFAR, other fixed-length records, and IDX."""

from __future__ import annotations

import itertools
import os
from typing import Iterator, Sequence

from tf1pipe.errors import DataError, Place, counted
from tf1pipe.files.limits import Limits
from tf1pipe.files.sources import CIFAR_CLASSES, Source
from tf1pipe.formats import fixed
from tf1pipe.schema.label_maps import read_label_map
from tf1pipe.tools.convert.importers import Dataset, Item

_NAMES = {"cifar10": "batches.meta.txt", "cifar100": "fine_label_names.txt"}


def fixed_dataset(sources: Sequence[Source], kind: str, layout: fixed.FixedLayout, in_graph: bool) -> Dataset:
    counts = [fixed.count_fixed(source, layout) for source in sources]

    def items() -> Iterator[Item | DataError]:
        places = (
            Place(source.path, index, layout.header_bytes + index * layout.record_bytes)
            for source, count in zip(sources, counts)
            for index in range(count)
        )
        if in_graph:
            from tf1pipe.graph.cifar_pipeline import read_fixed_in_graph

            records = read_fixed_in_graph(sources, layout)
        else:
            records = (values for source in sources for _, values in fixed.read_fixed(source, layout))
        for values, place in zip(records, places):
            over = [(key, n) for key, n in zip(layout.label_keys, CIFAR_CLASSES.get(kind, ())) if values[key] >= n]
            for key, classes in over[:1]:
                cause = f"its {key} is {values[key]}, but {kind} has {classes} of those."
                yield DataError(cause, "The file is damaged, or of another layout (see --from).", place)
            if not over:
                yield Item(place, values)

    names_path = os.path.join(os.path.dirname(sources[0].path), _NAMES.get(kind, ""))
    found = read_label_map(names_path) if os.path.isfile(names_path) else None
    paths, size = [source.path for source in sources], sum(source.size for source in sources)
    description = f"{kind} records of {layout.record_bytes} bytes in {_listed(sources)}"
    return Dataset(description, items(), paths, size, found.names if found else {}, sum(counts))


def idx_dataset(sources: Sequence[Source], limits: Limits) -> Dataset:
    def items(source: Source) -> Iterator[Item]:
        for index, (offset, values) in enumerate(fixed.read_idx(source, limits)):
            yield Item(Place(source.path, index, offset), values)

    paths = [half.path for source in sources for half in (source, source.labels) if half]
    chained = itertools.chain.from_iterable(map(items, sources))
    return Dataset(f"IDX pictures in {_listed(sources)}", chained, paths, sum(source.size for source in sources))


def _listed(sources: Sequence[Source]) -> str:
    """By name, since a folder holds the test file as well as the training files."""
    names = [str(Place(os.path.basename(source.path))) for source in sources]
    return ", ".join(names) if len(names) <= 8 else counted(len(names), "file")
