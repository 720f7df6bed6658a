"""A copy of an input's part of a graph, to be changed and run without touching the script's own."""

from __future__ import annotations

import copy
from collections import Counter
from typing import TYPE_CHECKING, Any, Iterable, Iterator, NamedTuple

from tf1pipe.graph.compat import tensorflow
from tf1pipe.graph.lifting import state
from tf1pipe.graph.lifting.walking import ancestors, functions_of, seeds_of

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, GraphDef, NodeDef, Operation

_SEEDS = (1, 2)
_STATELESS = {
    "RandomUniform": "StatelessRandomUniform",
    "RandomUniformInt": "StatelessRandomUniformInt",
    "RandomStandardNormal": "StatelessRandomNormal",
    "TruncatedNormal": "StatelessTruncatedNormal",
    "Multinomial": "StatelessMultinomial",
}
_BOXES = ("SampleDistortedBoundingBox", "SampleDistortedBoundingBoxV2")


class Place(NamedTuple):
    """A node, and the function that holds it, if any."""

    node: NodeDef
    function: Any


class Copy:
    def __init__(self, graph: Graph, definition: GraphDef, setup: list[str]) -> None:
        self.graph = graph  # the original, which knows what each type of operation takes
        self.definition = definition
        self.setup = setup  # the operations to run first, in this order

    @classmethod
    def of(cls, ends: list[Operation]) -> Copy:
        """These operations, all that they need, and the initialisers of their variables and tables."""
        graph = ends[0].graph
        setup = _initializers(ends)
        definition = tensorflow().GraphDef(versions=graph.graph_def_versions)
        whole = cls(graph, definition, [op.name for op in setup])
        whole.add(op.node_def for op in ancestors([*ends, *setup]))
        return whole

    def add(self, nodes: Iterable[NodeDef]) -> None:
        self.definition.node.extend(nodes)
        for node in self.definition.node:
            node.device = ""
            node.attr.pop("_class", None)
        del self.definition.library.function[:]
        self.definition.library.function.extend(functions_of(self.graph, self.definition.node).values())

    def again(self) -> Copy:
        return Copy(self.graph, copy.deepcopy(self.definition), self.setup)

    def named(self, name: str) -> NodeDef:
        """The node of an operation or a tensor."""
        return next(node for node in self.definition.node if node.name == name.partition(":")[0])

    def places(self) -> Iterator[Place]:
        yield from [Place(node, None) for node in self.definition.node]
        for function in self.definition.library.function:
            yield from [Place(node, function) for node in function.node_def]

    def argument(self, node: NodeDef, name: str) -> int | None:
        """Its place among the inputs. The numbers that steer a dataset come after any list of captured values."""
        names = [argument.name for argument in self._arguments_of(node)] if is_dataset(node) else []
        if name not in names:
            return None
        return len(_data_inputs(node)) - (len(names) - names.index(name))

    def set_argument(self, place: Place, name: str, value: int) -> None:
        """For a dataset that has such an argument."""
        at = self.argument(place.node, name)
        if at is not None:
            dtype = next(one.type for one in self._arguments_of(place.node) if one.name == name)
            place.node.input[at] = self._constant(place, name, value, dtype)

    def _arguments_of(self, node: NodeDef) -> Any:
        definition_of = self.graph.op_def_for_type if hasattr(self.graph, "op_def_for_type") else self.graph._get_op_def
        return definition_of(node.op).input_arg

    def draws(self) -> list[Place]:
        """The random operations, other than queues."""
        return [place for place in self.places() if "seed2" in place.node.attr and "Queue" not in place.node.op]

    def seed_draws(self) -> None:
        """Make each random operation draw one fixed sequence."""
        for node, _ in self.draws():
            node.attr["seed"].i, node.attr["seed2"].i = _SEEDS

    def can_fix(self, draws: Iterable[Place]) -> bool:
        return all(node.op in (*_STATELESS, *_BOXES, "RandomShuffle") for node, _ in draws)

    def fix(self, draws: Iterable[Place]) -> None:
        """Make each draw the same every time, so that what comes of a record does not depend on its turn."""
        for place in draws:
            if place.node.op in _STATELESS:
                self._make_stateless(place)
            elif place.node.op in _BOXES:
                self._take_whole_picture(place)
            else:
                retype(place.node, "Identity", keep=("T",))

    def _make_stateless(self, place: Place) -> None:
        node, int32 = place.node, tensorflow().int32.as_datatype_enum
        if "Tout" in node.attr:
            node.attr["dtype"].type = node.attr["Tout"].type
        inputs = list(node.input)
        inputs.insert(2 if node.op == "Multinomial" else 1, self._constant(place, "seed", _SEEDS, int32))
        node.input[:] = inputs
        retype(node, _STATELESS[node.op], keep=("T", "dtype", "output_dtype"))
        node.attr["Tseed"].type = int32

    def _take_whole_picture(self, place: Place) -> None:
        """TensorFlow 1 has no stateless way to draw a box."""
        node, function = place
        number, real = node.attr["T"].type, tensorflow().float32.as_datatype_enum
        outputs = {"begin": ([0, 0, 0], number), "size": ([-1, -1, -1], number), "bboxes": ([[[0, 0, 1, 1]]], real)}
        node.input[:] = [self._constant(place, name, *output) for name, output in outputs.items()]
        retype(node, "IdentityN", keep=())
        node.attr["T"].list.type.extend(dtype for _, dtype in outputs.values())
        renamed = {f"{node.name}:{name}:0": f"{node.name}:output:{at}" for at, name in enumerate(outputs)}
        for user in function.node_def if function else ():
            user.input[:] = [renamed.get(name, name) for name in user.input]

    def _constant(self, beside: Place, label: str, value: object, dtype: int) -> str:
        node = (beside.function.node_def if beside.function else self.definition.node).add()
        node.name, node.op = f"{beside.node.name}/proof_{label}", "Const"
        node.attr["dtype"].type = dtype
        node.attr["value"].tensor.CopyFrom(tensorflow().make_tensor_proto(value, dtype))
        if beside.function:
            return f"{node.name}:output:0"
        if not is_dataset(beside.node):  # inside a cond or a loop, it must be so too
            node.input.append("^" + beside.node.input[0].partition(":")[0])
        return str(node.name)


def shared_seeds(draws: Iterable[Place]) -> int:
    """How many have the seed of another."""
    seeds = Counter(seeds_of(place.node) for place in draws)
    return sum(count for seed, count in seeds.items() if seed and count > 1)


def is_dataset(node: NodeDef) -> bool:
    return bool(node.op.rstrip("V234").endswith("Dataset"))


def retype(node: NodeDef, op: str, keep: tuple[str, ...]) -> None:
    node.op = op
    for name in set(node.attr) - set(keep):
        del node.attr[name]


def _data_inputs(node: NodeDef) -> list[str]:
    return [name for name in node.input if not name.startswith("^")]


def _initializers(ends: list[Operation]) -> list[Operation]:
    found: set[Operation] = set()
    while True:
        ops = ancestors([*ends, *found])
        needed = {state.variable_initializer(op) for op in ops if op.type in state.VARIABLES}
        needed |= {state.table_initializer(op) for op in ops if op.type in state.TABLES}
        if needed == found:
            return sorted(found, key=lambda op: op._id)
        found = needed
