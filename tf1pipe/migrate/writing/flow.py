"""Where the values of one record go. ``held`` are the paths that hold such values at some place in the code."""

from __future__ import annotations

from typing import AbstractSet, Iterable

from tf1pipe.migrate.writing import blocks, names, queue_calls
from tf1pipe.migrate.writing.project import Project, bound
from tf1pipe.rewrite.syntax import Call, calls, contains
from tf1pipe.rewrite.tree import Node

Held = AbstractSet[str]


def uses(node: Node, held: Held) -> bool:
    return any(names.first_use([node], path) for path in held)


def held_after(statement: Node, held: Held) -> frozenset[str]:
    kept = {path for path in held if blocks.leaves(statement) or not names.is_replaced(statement, path)}
    return frozenset(kept | names.written_by(statement) if uses(statement, held) else kept)


def given(call: Call, function: Node, held: Held) -> dict[str, Node]:
    """The arguments that hold something of the record, by their parameters."""
    return {name: value for name, value in bound(call, function).items() if uses(value, held)}


class Flow:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._open: list[int] = []  # the functions that are being looked into, which may call themselves

    def batchers_from(self, call: Call) -> list[Call]:
        """Those that get something of a call's result."""
        statement = blocks.statement_at(call.chain)
        found = []
        for outer in (one for one in calls(statement) if contains(one.brackets, call.chain)):
            function = self._project.callee(outer)
            if queue_calls.is_batcher(outer):
                return [outer]
            if function is not None:
                taking = {name for name, value in bound(outer, function).items() if contains(value, call.chain)}
                found += self._inside(function, taking)
        if blocks.returned_value(statement) is not None:
            return found or self.batchers_beyond(blocks.owner_of(statement))
        return found or self.batchers(blocks.after(statement), names.written_by(statement))

    def batchers_beyond(self, function: Node) -> list[Call]:
        """Those that get something of what a function returns."""
        if id(function) in self._open:
            return []
        self._open.append(id(function))
        found = [one for call in self._project.callers(function) for one in self.batchers_from(call)]
        self._open.pop()
        return found

    def batchers(self, statements: Iterable[Node], held: Held, returning: bool = True) -> list[Call]:
        """Those that get the values, in statements that run one after another or in the functions that they call."""
        found: list[Call] = []
        for statement in statements:
            if not uses(statement, held):
                here = []
            elif statement.kind in blocks.COMPOUNDS:
                here = [one for _, body in blocks.clauses(statement) for one in self.batchers(body, held, returning)]
            else:
                here = self._batchers_in(statement, held, returning)
            found += here
            if here and statement.kind != "if_stmt":
                break
            held = held_after(statement, held) - names.written_by(statement) if here else held_after(statement, held)
        return found

    def takers(self, statement: Node, held: Held) -> list[Call]:
        """The calls that batch the values: batchers, and the user's functions that lead to one."""
        return [call for call in calls(statement) if self.batchers_of(call, held)]

    def batchers_of(self, call: Call, held: Held) -> list[Call]:
        if queue_calls.is_batcher(call):
            return [call] if uses(call.brackets, held) else []
        function = self._project.callee(call)
        return [] if function is None else self._inside(function, set(given(call, function, held)))

    def _batchers_in(self, statement: Node, held: Held, returning: bool) -> list[Call]:
        found = [one for call in calls(statement) for one in self.batchers_of(call, held)]
        if not found and returning and blocks.returned_value(statement) is not None:
            return self.batchers_beyond(blocks.owner_of(statement))
        return found

    def _inside(self, function: Node, parameters: Held) -> list[Call]:
        if not parameters or id(function) in self._open:
            return []
        self._open.append(id(function))
        found = self.batchers(blocks.body_of(function), parameters, returning=False)
        self._open.pop()
        return found
