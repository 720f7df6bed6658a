"""What the source shows of an expression's value, through the variables and functions that it comes by."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from tf1pipe.migrate.writing import blocks, names
from tf1pipe.migrate.writing.drafts import draft_of, tensorflow
from tf1pipe.migrate.writing.project import Project, bound
from tf1pipe.migrate.writing.queue_calls import SLICER, as_call
from tf1pipe.rewrite.syntax import Call, ancestors, calls, items, start, text
from tf1pipe.rewrite.tree import Node, word

_DEPTH = 8
_LEAVES_THE_GRAPH = re.compile(r"\.(get_shape\(|shape\b(?!\()|run\(|eval\()")
_LISTS_OF_TENSORS = ("decode_csv", "split", "unstack", "unpack", "list", "tuple", SLICER)
_DICTS_OF_TENSORS = ("parse_single_example", "parse_example", "dict")
_SIZED = ("list", "tuple", "sorted", "glob", "Glob", "listdir", "ListDirectory", "array", "asarray", "tolist")


class Slot(NamedTuple):
    """A variable. That of ``self.x`` has the class for its scope."""

    scope: Node
    path: str

    def mentions(self) -> list[names.Mention]:
        """Those that spell the path or go on from it, in the order of the text."""
        bodies = blocks.body_of(self.scope)
        if self.scope.kind == "classdef":
            methods = (one.children[-1] if one.kind == "decorated" else one for one in bodies)
            bodies = [one for method in methods if method.kind == "funcdef" for one in blocks.body_of(method)]
        return [one for one in names.mentions(*bodies) if names.is_within(one.path, self.path)]

    @property
    def is_parameter(self) -> bool:
        return self.scope.kind == "funcdef" and self.path in map(word, names.parameters(self.scope))


def slot_of(path: str, at: Node) -> Slot:
    for scope in ancestors(at):
        if scope.kind == "classdef" and path.startswith("self."):
            return Slot(scope, path)
        if scope.kind == "funcdef" and not path.startswith("self.") and names.root(path) in names.locals_of(scope):
            return Slot(scope, path)
    return Slot(draft_of(at).tree, path)


def returns(function: Node) -> list[Node]:
    found = map(blocks.returned_value, blocks.simple_statements(blocks.body_of(function)))
    return [value for value in found if value is not None]


def sources(project: Project, parts: list[Node], depth: int = 0) -> list[list[Node]]:
    """The expressions that may have made a value. Each is a node, or the start of a chain. An unknown one is empty."""
    path, call = names.path_of(*parts), as_call(parts)
    function = project.callee(call) if call else None
    if depth > _DEPTH or not parts:
        return [[]]
    if function is not None and function.children[1].value != "__init__":
        earlier = [[value] for value in returns(function)]
    elif path:
        earlier = _assigned_to(project, path, parts[0])
    else:
        return [parts]
    return [found for one in earlier for found in sources(project, one, depth + 1)] or [[]]


def makers(project: Project, parts: list[Node]) -> list[Call]:
    """Those of the ``sources`` that are calls."""
    return [call for call in map(as_call, sources(project, parts)) if call is not None]


def held_by(project: Project, path: str, at: Node) -> list[list[Node]]:
    """The ``sources`` of a variable's value before a statement."""
    return [found for one in _assigned_to(project, path, at) for found in sources(project, one)] or [[]]


def left_by(project: Project, path: str, statements: Sequence[Node]) -> list[list[Node]]:
    """The ``sources`` of the values that some statements may leave in a variable."""
    found: list[list[Node]] = []
    for statement in reversed(statements):
        setting = [one for one in blocks.simple_statements([statement]) if path in names.bound_by(one)]
        found += [source for one in setting for source in sources(project, _value_in(one, path))]
        if names.is_replaced(statement, path):
            break
    return found


def calls_behind(project: Project, path: str, at: Node) -> list[Call]:
    """The calls whose results go into a variable's value, by any number of steps."""
    found: list[Call] = []
    waiting, seen = held_by(project, path, at), set()
    while waiting:
        parts = waiting.pop()
        if parts and id(parts[0]) not in seen and not _LEAVES_THE_GRAPH.search(text(*parts)):
            seen.add(id(parts[0]))
            found += [call for part in parts for call in calls(part)]
            waiting += [one for read in names.mentions(*parts) for one in held_by(project, read.path, read.leaf)]
    return found


def is_tensorflow(call: Call) -> bool:
    return names.root(call.owner) in ("tf", "tf1", "tensorflow", "slim", names.root(tensorflow(call.chain)))


def is_sequence(found: list[list[Node]]) -> bool:
    """Whether a value with these sources may be a list or a tuple of tensors."""
    return any(_is_written_out(one, "[(") or _is_made_by(one, _LISTS_OF_TENSORS) for one in found)


def is_dict(found: list[list[Node]]) -> bool:
    return any(_is_written_out(one, "{") or _is_made_by(one, _DICTS_OF_TENSORS) for one in found)


def is_tuple(found: list[list[Node]]) -> bool:
    return any(_is_written_out(one, "(") or _is_made_by(one, ("tuple", "zip")) for one in found)


def has_len(found: list[list[Node]]) -> bool:
    """Whether it is sure to be no tensor."""
    return all(_is_written_out(one, "[(") or _is_made_by(one, _SIZED) for one in found)


def is_portable(found: list[list[Node]]) -> bool:
    """Whether it comes out of a dataset as it went in. A list does not, nor an object, nor a number of Python's."""
    made = [call for call in map(as_call, found) if call is not None]
    is_object = any(call.name[:1].isupper() and not is_tensorflow(call) for call in made)
    is_literal = any(len(one) == 1 and not one[0].children for one in found)
    is_static = any(_LEAVES_THE_GRAPH.search(text(*one)) for one in found if one and not _calls_tensorflow(one))
    return not (is_sequence(found) or is_object or is_literal or is_static)


def elements(node: Node) -> list[Node]:
    """As ``items``, and also for ``(a,)``."""
    return [item for item in items(node) if word(item) != ","]


def _calls_tensorflow(parts: list[Node]) -> bool:
    return any(is_tensorflow(call) for part in parts for call in calls(part))


def _assigned_to(project: Project, path: str, at: Node) -> list[list[Node]]:
    slot = slot_of(path, at)
    statements = names.definitions(path, at)
    nesting = blocks.nesting(blocks.statement_at(at))
    earlier = [one for outer in nesting for one in blocks.neighbours(outer) if start(one) < start(outer)]
    is_settled = any(names.is_replaced(one, path) for one in earlier)
    if not is_settled and slot.scope is not blocks.owner_of(at):
        statements = [blocks.statement_at(one.leaf) for one in slot.mentions() if one.writes]
    found = [_value_in(statement, path) for statement in statements if names.is_replaced(statement, path)]
    if not is_settled and slot.is_parameter:
        given = [bound(call, slot.scope).get(path) for call in project.callers(slot.scope)]
        found += [[] if value is None else [value] for value in given] or [[]]
    return found


def _value_in(statement: Node, path: str) -> list[Node]:
    both = blocks.sides(statement)
    if both and _is_made_by([both[1]], ("zip",)):  # each of whose results is a tuple
        return [both[1]]
    pairs = [both, *zip(elements(both[0]), elements(both[1]))] if both else []
    return [value for target, value in pairs if names.path_of(target) == path][:1]


def _is_written_out(parts: list[Node], brackets: str) -> bool:
    if len(parts) != 1:
        return False
    opening = word(parts[0].children[0]) if parts[0].kind == "atom" else ""
    if opening in ("[", "{"):
        return opening in brackets
    return "(" in brackets and bool(elements(parts[0]))


def _is_made_by(parts: list[Node], functions: tuple[str, ...]) -> bool:
    call = as_call(parts)
    return call is not None and call.name in functions
