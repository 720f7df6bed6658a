"""Read the new input, on the terms that the old one has set."""

from __future__ import annotations

import functools
import operator
import sys
from typing import TYPE_CHECKING, Any, Iterator, NamedTuple, Sequence

from tf1pipe.graph.lifting.walking import ancestors, users
from tf1pipe.migrate.proving.columns import columns_of, tensors_of
from tf1pipe.migrate.proving.copies import Copy, Place, is_dataset, retype, shared_seeds
from tf1pipe.migrate.proving.evidence import Evidence, Reading, Route, Settings, Terms, Unproved
from tf1pipe.migrate.proving.python_draws import PythonDraws, generators_kept
from tf1pipe.migrate.proving.reading import Limit, Reader
from tf1pipe.observe.probe.hooks import internal_module

if TYPE_CHECKING:
    from tensorflow.compat.v1 import NodeDef, Operation

_SPREADING = ("FlatMap", "Interleave", "Unbatch")  # which make several records of one element
_NUMBERS = ("count", "buffer_size", "seed", "seed2", "drop_remainder", "num_parallel_calls")


class _Shuffle(NamedTuple):
    size: int
    of_items: bool  # of the list itself, within one epoch
    of_records: bool
    is_fresh: bool  # each epoch has another order
    seeds: tuple[int, int]  # both 0 for none


def read_dataset(values: Sequence[Any], terms: Terms, timeout: float) -> Evidence:
    """``values`` are those of an iterator's ``get_next``."""
    with generators_kept():
        return _Dataset(values, terms, timeout).read()


def get_next_of(values: Sequence[Any]) -> Operation:
    return next(op for op in reversed(ancestors([tensors_of(values)[0].op])) if op.type == "IteratorGetNext")


class _Dataset:
    def __init__(self, values: Sequence[Any], terms: Terms, timeout: float) -> None:
        self._columns = columns_of(values)
        self._terms = terms
        self._copy = _copy_of(values)
        self._python = PythonDraws(self._copy)
        self._reader = Reader("the new input", self._columns, terms.is_batched, timeout)
        self._chains = list(_chains(self._copy, self._copy.named(self._copy.setup[-1]).input[0]))
        self._numbers = self._evaluate_numbers()

    def read(self) -> Evidence:
        with self._python.seeded():
            in_step = self._reader.read(self._unshuffled(), [], Limit(self._terms.batches))
        with self._python.seeded():
            floats = self._reader.first_floats(self._unshuffled(), [])
        shuffled = self._shuffled() if self._terms.epochs else None
        timed = self._reader.time(self._copy, [], Limit(self._terms.timed_batches))
        return Evidence(self._columns, self._settings(), in_step, shuffled, timed, floats)

    def _unshuffled(self) -> Copy:
        """An ordered input with nothing random in it is read just as it is."""
        copy, terms = self._copy.again(), self._terms
        for place in copy.places():
            if terms.draws or not terms.is_ordered:
                copy.set_argument(place, "num_parallel_calls", 1)
            if not terms.is_ordered:
                copy.set_argument(place, "cycle_length", 1)
            if not terms.is_ordered and _is_shuffle(place.node):
                copy.set_argument(place, "buffer_size", 1)
        copy.seed_draws()
        return copy

    def _shuffled(self) -> Reading:
        copy = self._copy.again()
        copy.fix(copy.draws() if copy.can_fix(copy.draws()) else [])
        counts: dict[str, int] = {}
        for chain in self._chains:
            repeats = [node.name for node in chain if node.op == "RepeatDataset"]
            counts.update({name: 1 if at else self._terms.epochs for at, name in enumerate(repeats)})
        for name, count in counts.items():
            copy.set_argument(Place(copy.named(name), None), "count", count)
        with self._python.fixed():
            return self._reader.read(copy, [], Limit(self._terms.epoch_batches), self._terms.pads)

    def _evaluate_numbers(self) -> dict[tuple[str, str], int]:
        """What steers each dataset, by its name and that of the argument."""
        tensors = {}
        for node in (node for chain in self._chains for node in chain):
            for name in _NUMBERS:
                at = self._copy.argument(node, name)
                if at is not None:
                    tensors[node.name, name] = node.input[at] if ":" in node.input[at] else f"{node.input[at]}:0"
        return dict(zip(tensors, map(int, self._reader.evaluate(self._copy, list(tensors.values())))))

    def _settings(self) -> Settings:
        drops = [value for (_, name), value in self._numbers.items() if name == "drop_remainder"]
        at_once = [value for (_, name), value in self._numbers.items() if name == "num_parallel_calls"]
        nested = any(place.function and "Parallel" in place.node.op for place in self._copy.places())
        return Settings(
            routes=tuple(map(self._route, self._chains)),
            drops_last=bool(drops and drops[-1]),
            shared_seeds=shared_seeds(self._copy.draws()),
            is_parallel=nested or any(calls != 1 for calls in at_once),
            is_cut=any(node.op == "TakeDataset" for chain in self._chains for node in chain),
        )

    def _route(self, chain: list[NodeDef]) -> Route:
        counts = [self._numbers[node.name, "count"] for node in chain if node.op == "RepeatDataset"]
        shuffles = [self._shuffle(chain, at) for at, node in enumerate(chain) if _is_shuffle(node)]
        fresh = [shuffle for shuffle in shuffles if shuffle.is_fresh]
        seeds = tuple(shuffle.seeds for shuffle in shuffles if shuffle.size > 1)
        return Route(
            epochs=None if any(count < 0 for count in counts) else functools.reduce(operator.mul, counts, 1),
            shuffled_items=max((shuffle.size for shuffle in fresh if shuffle.of_items), default=0),
            shuffled_records=max((shuffle.size for shuffle in fresh if shuffle.of_records), default=0),
            shuffles_later=any(not shuffle.of_items and shuffle.size > 1 for shuffle in shuffles),
            seeds=seeds if all(map(any, seeds)) else (),
        )

    def _shuffle(self, chain: list[NodeDef], at: int) -> _Shuffle:
        node, earlier, later = chain[at], chain[:at], chain[at:]
        size = self._numbers[node.name, "buffer_size"]
        reshuffles = "reshuffle_each_iteration" not in node.attr or node.attr["reshuffle_each_iteration"].b
        return _Shuffle(
            size=size if size > 0 else sys.maxsize,  # which stands for all
            of_items=not any(_spreads(one) or one.op == "RepeatDataset" or "Batch" in one.op for one in earlier),
            of_records=not any(map(_spreads, later)) and not _follows_the_batch(chain, at),
            is_fresh=reshuffles or not any(one.op == "RepeatDataset" for one in later),
            seeds=(self._numbers.get((node.name, "seed"), 0), self._numbers.get((node.name, "seed2"), 0)),
        )


def _is_shuffle(node: NodeDef) -> bool:
    return bool(node.op.startswith("ShuffleDataset"))


def _spreads(node: NodeDef) -> bool:
    return any(word in node.op for word in _SPREADING)


def _follows_the_batch(chain: list[NodeDef], at: int) -> bool:
    """A shuffle there mixes whole batches."""
    shaping = [node for node in chain[:at] if "Batch" in node.op or _spreads(node)]
    return bool(shaping) and not _spreads(shaping[-1])


def _chains(copy: Copy, end: str) -> Iterator[list[NodeDef]]:
    """The datasets on the way from each source, from the first to the last."""
    node = copy.named(end)
    inputs = [name for name in node.input if not name.startswith("^")]
    earlier = [name for name in inputs if is_dataset(copy.named(name)) or node.op == "Identity"]
    if not earlier:
        yield [node]
    for name in earlier:
        yield from ([*chain, node] for chain in _chains(copy, name))


def _copy_of(values: Sequence[Any]) -> Copy:
    """The last step of its setup initialises the iterator."""
    iterator = get_next_of(values).inputs[0].op
    ends = [tensor.op for tensor in tensors_of(values)]
    if iterator.type == "OneShotIterator":
        return _with_dataset_laid_open(Copy.of(ends), iterator.name)
    initializers = [op for op in users(iterator.outputs[0]) if op.type == "MakeIterator"]
    if len(initializers) != 1:
        raise Unproved(f"the new iterator has {len(initializers)} datasets, where one was expected")
    copy = Copy.of([*ends, *initializers])
    copy.setup.append(initializers[0].name)
    return copy


def _with_dataset_laid_open(copy: Copy, name: str) -> Copy:
    """A one-shot iterator keeps its dataset in a function, where its numbers cannot be fetched."""
    iterator = copy.named(name)
    factory_name = iterator.attr["dataset_factory"].func.name
    factory = next(one for one in copy.definition.library.function if one.signature.name == factory_name)
    with copy.graph.as_default():
        body, tensors = internal_module("framework.function_def_to_graph").function_def_to_graph_def(factory)
    [result] = factory.ret.values()
    retype(iterator, "IteratorV2", keep=("output_types", "output_shapes", "shared_name", "container"))
    initializer = body.node.add(name=f"{name}/proof_initializer", op="MakeIterator", input=[tensors[result], name])
    copy.add(body.node)
    copy.setup.append(initializer.name)
    return copy
