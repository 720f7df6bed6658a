"""The paths that control can take through a function's statements. A line of ``a; b`` counts as one statement."""

from __future__ import annotations

from typing import Iterator, NamedTuple

from tf1pipe.rewrite.syntax import LOOPS, ancestors, assignment, contains, start
from tf1pipe.rewrite.tree import Node, first_leaf, walk, word

COMPOUNDS = ("if_stmt", "with_stmt", "try_stmt", *LOOPS)
LAMBDAS = ("lambdef", "old_lambdef")
_BODIES = ("suite", "file_input")
_JUMPS = ("return", "yield", "break", "continue", "global", "nonlocal")
_LAYOUT = ("NEWLINE", "INDENT", "DEDENT", "ENDMARKER")


class Clause(NamedTuple):
    header: list[Node]
    body: list[Node]


def body_of(scope: Node) -> list[Node]:
    """The statements of a file, a function or a class."""
    return _statements(scope if scope.kind == "file_input" else scope.children[-1])


def clauses(statement: Node) -> list[Clause]:
    """Those of a compound statement. A definition has none, since its body does not run where it stands."""
    if statement.kind not in COMPOUNDS:
        return []
    found: list[Clause] = []
    header: list[Node] = []
    for child in statement.children:
        if word(child.prev_sibling) == ":":
            found.append(Clause(header, _statements(child)))
            header = []
        else:
            header.append(child)
    return found


def always_runs_a_clause(statement: Node) -> bool:
    has_else = statement.kind == "if_stmt" and word(clauses(statement)[-1].header[0]) == "else"
    return has_else or statement.kind == "with_stmt"


def statement_at(node: Node) -> Node:
    return next(one for one in (node, *ancestors(node)) if one.kind == "simple_stmt" or one.parent.kind in _BODIES)


def owner_of(node: Node) -> Node:
    """The function, class or file among whose statements a node is."""
    return next(one for one in ancestors(statement_at(node)) if one.kind in ("funcdef", "classdef", "file_input"))


def nesting(statement: Node) -> list[Node]:
    """A statement and the compound ones round it in its function, from the innermost."""
    scope = owner_of(statement)
    return [statement, *(one for one in ancestors(statement) if one.kind in COMPOUNDS and contains(scope, one))]


def neighbours(statement: Node) -> list[Node]:
    return _statements(statement.parent) if statement.parent.kind in _BODIES else [statement]


def leaves(statement: Node) -> bool:
    """Whether control never goes on to the next statement."""
    if statement.kind == "simple_stmt":
        return word(first_leaf(statement)) in ("return", "raise")
    return always_runs_a_clause(statement) and all(any(map(leaves, body)) for _, body in clauses(statement))


def jumps(*statements: Node) -> bool:
    """Whether they have a statement that would mean something else in a function of their own."""
    for statement in statements:
        for leaf in (one for one in walk(statement) if word(one) in _JUMPS and owner_of(one) is owner_of(statement)):
            loops = [one for one in ancestors(leaf) if one.kind in LOOPS and contains(statement, one)]
            if not loops or leaf.value not in ("break", "continue"):
                return True
    return False


def onwards(statement: Node) -> Iterator[Node]:
    """A statement, and those that can run after it, to the end of its function and leaving aside any next round."""
    yield statement
    if not leaves(statement):
        yield from after(statement)


def after(statement: Node) -> Iterator[Node]:
    for inner in nesting(statement):
        rest = [one for one in neighbours(inner) if start(one) > start(inner)]
        outer = nesting(inner)[1:2]
        if outer and outer[0].kind == "try_stmt":
            rest += [one for _, body in clauses(outer[0]) for one in body if start(body[0]) > start(inner)]
        for one in rest:
            yield one
            if leaves(one):
                return


def sides(statement: Node) -> tuple[Node, Node] | None:
    """The target and the value of a line that is one plain assignment."""
    is_single = statement.kind == "simple_stmt" and len(statement.children) == 2
    return assignment(statement.children[0]) if is_single else None


def returned_value(statement: Node) -> Node | None:
    is_return = statement.kind == "simple_stmt" and statement.children[0].kind == "return_stmt"
    return statement.children[0].children[1] if is_return else None


def simple_statements(block: list[Node]) -> Iterator[Node]:
    """Those of a block and of the blocks in it, in the order of the text."""
    for statement in block:
        if statement.kind not in COMPOUNDS:
            yield statement
        for _, body in clauses(statement):
            yield from simple_statements(body)


def loop_of(node: Node) -> Node | None:
    """The ``for`` part of a comprehension."""
    loops = [child for child in node.children if child.kind in ("comp_for", "old_comp_for")]
    return loops[0] if loops and node.kind not in ("comp_for", "old_comp_for") else None


def runs_once(node: Node) -> bool:
    """Whether an expression is evaluated once each time that its statement runs, so that it may go on a line above."""
    statement = statement_at(node)
    between = [one for one in ancestors(node) if contains(statement, one)]
    return not any(one.kind in (*LAMBDAS, "test", "or_test", "and_test") or loop_of(one) for one in between)


def _statements(body: Node) -> list[Node]:
    return [child for child in body.children if child.kind not in _LAYOUT] if body.kind in _BODIES else [body]
