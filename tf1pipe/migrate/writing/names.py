"""Which variables a piece of code reads and writes. A path is a variable with its attributes, as in ``self.image``."""

from __future__ import annotations

import keyword
import re
from typing import Iterable, Iterator, NamedTuple

from tf1pipe.migrate.writing import blocks
from tf1pipe.rewrite.syntax import LOOPS, assigned, start, text, variables
from tf1pipe.rewrite.tree import Node, attribute_name, first_leaf, is_call, is_target, is_variable, walk, word

_MUTATORS = ("append", "extend", "insert", "update", "add", "setdefault", "pop", "remove", "sort", "reverse")
_DECLARATIONS = ("import_name", "import_from", "global_stmt")
_FUNCTIONS = ("funcdef", "classdef", *blocks.LAMBDAS)


class Mention(NamedTuple):
    """``x[0] = 1``, ``x += 1`` and ``x.append(1)`` both read and write ``x``."""

    path: str
    leaf: Node
    reads: bool
    writes: bool


def root(path: str) -> str:
    return path.partition(".")[0]


def is_within(path: str, whole: str) -> bool:
    return path == whole or path.startswith(f"{whole}.")


def overlaps(path: str, others: Iterable[str]) -> bool:
    return any(is_within(path, other) or is_within(other, path) for other in others)


def path_of(*nodes: Node) -> str:
    """The path that these nodes spell, and ``""`` if they are any other expression."""
    written = text(*nodes) if nodes else ""
    is_path = re.fullmatch(r"[^\W\d]\w*(\.\w+)*", written) and written not in ("None", "True", "False")
    return written if is_path else ""


def mentions(*nodes: Node) -> list[Mention]:
    """Without the variables that belong to the functions and comprehensions inside the nodes."""
    return [mention for node in nodes for mention in _mentions(node, frozenset())]


def read_by(*nodes: Node) -> set[str]:
    return {mention.path for mention in mentions(*nodes) if mention.reads}


def written_by(*nodes: Node) -> set[str]:
    return {mention.path for mention in mentions(*nodes) if mention.writes}


def bound_by(*nodes: Node) -> set[str]:
    """The variables that the nodes assign, as against those whose parts they change."""
    return {mention.path for mention in mentions(*nodes) if mention.writes and _binds(mention)}


def parameters(function: Node) -> list[Node]:
    """The names in a function's signature."""
    signature = function.children[2].children[1:-1] if function.kind == "funcdef" else function.children[1:-2]
    parts = signature[0].children if signature and signature[0].kind.endswith("argslist") else signature
    return [
        first_leaf(part) for part in parts if part.kind in ("NAME", "tname", "vname") and word(part.prev_sibling) != "="
    ]


def locals_of(scope: Node) -> set[str]:
    """The variables that belong to a function, a class or a file."""
    body = [scope.children[-1]] if scope.kind in blocks.LAMBDAS else blocks.body_of(scope)
    own = bound_by(*body)
    if scope.kind in ("file_input", "classdef"):
        return own
    return (own | {leaf.value for leaf in parameters(scope)}) - declared_global(scope)


def declared_global(scope: Node) -> set[str]:
    return {name for node in walk(scope) if node.kind == "global_stmt" for name in variables(node)}


def closures(scope: Node, path: str) -> list[Mention]:
    """Where the functions inside a scope read one of its variables."""
    reads = [one for one in mentions(*blocks.body_of(scope)) if one.reads and overlaps(one.path, [path])]
    return [one for one in reads if blocks.owner_of(one.leaf) is not scope]


def first_use(statements: Iterable[Node], path: str) -> Mention | None:
    """Where statements that run one after another can read the value that a path has before them."""
    for statement in statements:
        found = _use_in(statement, path)
        if found or is_replaced(statement, path):
            return found
    return None


def use_after(statement: Node, path: str) -> Mention | None:
    """In the rest of the function, or in the next round of a loop."""
    found = first_use(blocks.after(statement), path)
    for loop in (outer for outer in blocks.nesting(statement)[1:] if outer.kind in LOOPS):
        found = found or _use_in(loop, path)
    return found


def is_replaced(statement: Node, path: str) -> bool:
    """Whether the path has a new value wherever control goes on after the statement."""
    if statement.kind not in blocks.COMPOUNDS:
        return blocks.leaves(statement) or _replaces(mentions(statement), path)
    return blocks.always_runs_a_clause(statement) and all(
        any(is_replaced(one, path) for one in body) for _, body in blocks.clauses(statement)
    )


def definitions(path: str, at: Node) -> list[Node]:
    """The statements of the same function that may have given a path the value that it has at a node."""
    here = blocks.statement_at(at)
    found = []
    for inner in blocks.nesting(here):
        for earlier in reversed([one for one in blocks.neighbours(inner) if start(one) < start(inner)]):
            found += [one for one in blocks.simple_statements([earlier]) if path in written_by(one)]
            if is_replaced(earlier, path):
                return found
    return found


def _use_in(statement: Node, path: str) -> Mention | None:
    for header, body in blocks.clauses(statement) or [blocks.Clause([statement], [])]:
        here = mentions(*header)
        found = next((one for one in here if one.reads and overlaps(one.path, [path])), None)
        if not found and not _replaces(here, path):
            found = first_use(body, path)
        if found:
            return found
    return None


def _replaces(found: list[Mention], path: str) -> bool:
    return any(one.writes and not one.reads and is_within(path, one.path) for one in found)


def _binds(mention: Mention) -> bool:
    return mention.leaf.parent.kind != "power"


def _mentions(node: Node, hidden: frozenset[str]) -> Iterator[Mention]:
    if node.kind in _DECLARATIONS:
        return
    if node.kind == "NAME":
        if is_variable(node) and not keyword.iskeyword(node.value) and node.value not in hidden:
            yield _mention(node)
        return
    if node.kind == "STRING" and re.match(r"(?i)r?f", node.value):
        names = re.findall(r"[^\W\d][\w.]*", " ".join(re.findall(r"\{[^{}]*\}", node.value)))
        yield from (Mention(name, node, True, False) for name in names if root(name) not in hidden)
        return
    children = node.children
    if node.kind in ("funcdef", "classdef"):
        if children[1].value not in hidden:
            yield Mention(children[1].value, children[1], False, True)
        children = children[2:]
    inner = hidden | _own_names(node)
    for child in children:
        yield from _mentions(child, inner)


def _own_names(node: Node) -> set[str]:
    if node.kind in _FUNCTIONS:
        if not hasattr(node, "own_names"):
            node.own_names = locals_of(node)
        return node.own_names
    loop = blocks.loop_of(node)
    return assigned(loop) if loop else set()


def _mention(leaf: Node) -> Mention:
    chain = leaf.parent
    if chain.kind != "power" or chain.children[0] is not leaf:
        chain = leaf
    parts = [leaf.value]
    rest = chain.children[1:]
    while rest and attribute_name(rest[0]):
        parts.append(attribute_name(rest.pop(0)))
    if len(parts) > 1 and rest and is_call(rest[0]) and parts[-1] in _MUTATORS:
        return Mention(".".join(parts[:-1]), leaf, True, True)
    if not is_target(chain):
        return Mention(".".join(parts), leaf, True, False)
    is_augmented = re.fullmatch(r"\W+=", word(chain.next_sibling)) is not None
    return Mention(".".join(parts), leaf, bool(rest) or is_augmented, True)
