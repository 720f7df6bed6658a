"""A selection among items that are no records yet. They are numbered as the records that they would become."""

from __future__ import annotations

from typing import Iterator, Mapping

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.formats.example.conventions import WholeArray
from tf1pipe.tools.convert.importers import Dataset, Item
from tf1pipe.tools.selection.checking import Survey
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.tags import Tag


def chosen_items(dataset: Dataset, selection: Selection) -> Dataset:
    if selection.takes_all:
        return dataset
    return dataset._replace(items=_chosen(dataset, selection), total=None, is_whole=False)


def _chosen(dataset: Dataset, selection: Selection) -> Iterator[Item | DataError]:
    """The items come only once, so what they lack is known at their end, which is before the output appears."""
    survey = Survey(selection)
    for position, item in enumerate(dataset.items):
        tags = item if isinstance(item, DataError) else _tags(item, dataset.class_names)
        survey.add(1, [tags].copy)
        if selection.by_position(position, 1)[0] and (isinstance(tags, DataError) or selection.by_label(tags)):
            yield item
        if position + 1 >= selection.stop and survey.has_seen_enough():
            break
    if survey.records:
        survey.judge("the source has", None)


def _tags(item: Item, class_names: Mapping[int, str]) -> list[Tag]:
    label = item.values.get("label")
    if label is None or isinstance(label, WholeArray) or np.ndim(label) > 1:
        return []
    values = np.ravel(label)
    return [Tag(str(value), class_names.get(value, str(value))) for value in values]
