"""Judge the evidence. Each check is of something that is guaranteed, so a right port never fails by chance."""

from __future__ import annotations

import itertools
import math
from collections import Counter

from tf1pipe.errors import counted
from tf1pipe.migrate.proving.evidence import Column, Evidence, Reading, Route, Settings, Terms, Unproved, count_batches


def check(old: Evidence, new: Evidence, terms: Terms) -> None:
    """Raise ``Unproved`` with the first difference."""
    _check_types(old.columns, new.columns)
    _check_values(old.in_step, new.in_step, terms)
    _check_batches(old.in_step, new.in_step)
    if not old.in_step.ended:
        _check_end(old.settings, new.settings)
    for number, (column, twin) in enumerate(zip(old.columns, new.columns), 1):
        _check_shape(column, twin, number)
    _check_shuffles(old.settings, new.settings, terms)
    if old.shuffled and new.shuffled:
        _check_epochs(_records(old.shuffled), old.in_step, new.shuffled, terms)
        if not old.settings.blends_epochs:
            _check_each_epoch(old.shuffled, new.shuffled)
    _check_shared_seeds(old.settings, new.settings)


def rounding(old: Evidence, new: Evidence) -> float:
    """The most by which the graph optimiser makes two inputs differ that have passed the check."""
    differences = (abs(one - other) for one, other in zip(old.floats, new.floats))
    return max(filter(math.isfinite, differences), default=0.0)


def _check_types(old: tuple[Column, ...], new: tuple[Column, ...]) -> None:
    if len(old) != len(new):
        raise Unproved(f"the new input gives {counted(len(new), 'value')} a step, and the old one {len(old)}")
    for number, (column, twin) in enumerate(zip(old, new), 1):
        if column.dtype != twin.dtype:
            raise Unproved(f"value {number} is {twin.dtype} in the new input, and {column.dtype} in the old")


def _check_values(old: Reading, new: Reading, terms: Terms) -> None:
    for number, (digests, others) in enumerate(zip(old.digests, new.digests), 1):
        at = next((at for at, (one, other) in enumerate(zip(digests, others), 1) if one != other), None)
        if at is None:
            continue
        if Counter(digests) == Counter(others):
            raise Unproved(f"value {number} comes in another order, from record {at:,} on")
        draws = ", although both sides had the same random draws" if terms.draws else ""
        raise Unproved(f"value {number} differs in record {at:,}{draws}")


def _check_batches(old: Reading, new: Reading) -> None:
    for number, (size, other) in enumerate(zip(old.sizes, new.sizes), 1):
        if size != other:
            raise Unproved(f"batch {number:,} has {counted(other, 'record')} in the new input, and {size:,} in the old")
    if len(new.sizes) < len(old.sizes):
        raise Unproved(f"the new input ends after {_amount(new)}, where the old one goes on")
    if len(new.sizes) > len(old.sizes):
        raise Unproved(f"the old input ends after {_amount(old)}, where the new one goes on")


def _check_end(old: Settings, new: Settings) -> None:
    """For an end that the reading did not reach."""
    before, after = (min((route.epochs for route in one.routes if route.epochs), default=None) for one in (old, new))
    if before != after:
        raise Unproved(f"the new input runs {_duration(after)}, and the old one {_duration(before)}")
    if new.is_cut:
        raise Unproved("the new input stops after a fixed number of elements, and the old one does not")
    if before is not None and old.drops_last != new.drops_last:
        does = "drops" if new.drops_last else "keeps"
        raise Unproved(f"the new input {does} a short last batch, and the old one does not")


def _check_shape(old: Column, new: Column, number: int) -> None:
    """The script builds its model by the shape that the graph knows."""
    if old.shape is None:
        return
    fits = new.shape is not None and len(new.shape) == len(old.shape)
    if not fits or any(size not in (None, other) for size, other in zip(old.shape, new.shape or ())):
        raise Unproved(f"value {number} has the static shape {new.shape} in the new input, and {old.shape} in the old")


def _check_epochs(epoch: Counter[tuple[int, ...]], in_step: Reading, new: Reading, terms: Terms) -> None:
    """A shuffle may blend epochs, and may put any records in a last batch that is dropped. It changes no count."""
    expected = Counter({record: count * terms.epochs for record, count in epoch.items()})
    extra = _records(new) - expected
    over = f"over {counted(terms.epochs, 'shuffled epoch')}"
    if any(record not in epoch for record in extra):
        raise Unproved(f"{over}, the new input gives records that the old one never does: values are paired otherwise")
    if extra or not new.ended:
        raise Unproved(f"{over}, the new input gives some records more often than the old one")
    total = sum(expected.values())
    allowed = {in_step.records} if in_step.ended else {total, total - total % in_step.sizes[0]}
    if new.records not in allowed:
        raise Unproved(
            f"{over}, the new input gives {counted(new.records, 'record')}, and the old one {min(allowed):,}"
        )


def _check_each_epoch(epoch: Reading, new: Reading) -> None:
    expected, records = _records(epoch), list(zip(*new.digests))
    for number, start in enumerate(range(0, len(records), epoch.records), 1):
        if Counter(records[start : start + epoch.records]) - expected:
            raise Unproved(f"epoch {number:,} of the new input repeats some records, and lacks others")


def _check_shuffles(old: Settings, new: Settings, terms: Terms) -> None:
    if terms.is_ordered:  # then the new input was read with whatever shuffle it has
        return
    if len(old.routes) != len(new.routes):
        sources = counted(len(new.routes), "source")
        raise Unproved(f"the new input takes its records from {sources}, and the old one from {len(old.routes)}")
    for before, after in zip(old.routes, new.routes):
        _check_route(before, after)
    for (one, twin), (other, its_twin) in itertools.combinations(zip(old.routes, new.routes), 2):
        if one.seeds and one.seeds == other.seeds and twin.seeds != its_twin.seeds:
            raise Unproved("two lists were shuffled with one seed, so as to stay paired, and no longer are")


def _check_route(old: Route, new: Route) -> None:
    if old.shuffled_items > max(new.shuffled_items, 1):
        raise Unproved(
            f"the old input shuffles all {old.shuffled_items:,} items for each epoch, and the new one does not"
        )
    if old.shuffled_records > new.shuffled_records:
        raise Unproved(
            f"the old input shuffles at least {old.shuffled_records:,} records together, and the new one "
            f"{new.shuffled_records or 'none'}"
        )
    if not old.shuffled_items and not old.shuffled_records and max(new.shuffled_items, new.shuffled_records) > 1:
        raise Unproved("the new input shuffles, and the old one does not")
    if new.shuffles_later and not old.shuffles_later:
        raise Unproved("the new input shuffles across files or epochs, and the old one does not")
    if old.seeds and not new.seeds:
        raise Unproved("the old input's shuffle has a seed, and the new one's has none")


def _check_shared_seeds(old: Settings, new: Settings) -> None:
    """Reading in step gives all random operations one seed and one thread, which would hide these."""
    if new.shared_seeds < old.shared_seeds:
        raise Unproved("random operations that shared a seed, so as to draw alike, no longer do")
    if old.shared_seeds and new.is_parallel and not old.is_parallel:
        raise Unproved("random operations that share a seed now run in parallel, so their draws would fall out of step")


def _records(reading: Reading) -> Counter[tuple[int, ...]]:
    return Counter(zip(*reading.digests))


def _amount(reading: Reading) -> str:
    return f"{count_batches(len(reading.sizes))} ({counted(reading.records, 'record')})"


def _duration(epochs: int | None) -> str:
    return "without end" if epochs is None else f"for {counted(epochs, 'epoch')}"
