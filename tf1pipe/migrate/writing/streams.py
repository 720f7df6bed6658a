"""A dataset on its way through the user's code, and the lines that add steps to it."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from tf1pipe.migrate.writing.drafts import quote
from tf1pipe.rewrite.syntax import Call
from tf1pipe.rewrite.tree import Node, word


class Mark(NamedTuple):
    """An expression of the old code, as it stands after a statement."""

    statement: Node
    value: str


class Stream(NamedTuple):
    dataset: str  # the variable that holds it now
    variable: str  # and the one that takes its next step
    parameters: tuple[str, ...]  # of a function that is mapped over it; `*name` stands for any number
    opening: tuple[str, ...]  # that function's first lines, which lead from the parameters to the values
    values: frozenset[str]  # the user's paths that hold something of one record
    twin: Mark  # of an element
    calls: tuple[Call, ...]  # the one that takes the record, and those of the functions that have returned it

    def of(self, paths: Sequence[str], twin: Mark) -> Stream:
        """Once a map has made its elements these variables' values."""
        return self._replace(parameters=tuple(paths), opening=(), values=frozenset(paths), twin=twin)

    @property
    def element(self) -> str:
        """As an expression or a target."""
        return ", ".join(self.parameters).lstrip("*")

    def steps(self, steps: Sequence[Step]) -> list[str]:
        """After these lines the dataset is in ``variable``."""
        return lines_for(self.variable, self.dataset, steps)


class Step(NamedTuple):
    method: str  # with its arguments
    condition: str = ""


def lines_for(variable: str, source: str, steps: Sequence[Step]) -> list[str]:
    lines = []
    needs_variable = not steps or steps[0].condition or f"({variable})" in steps[0].method
    if source != variable and (needs_variable or "(" in source):
        lines.append(f"{variable} = {source}")
        source = variable
    for step in steps:
        line = f"{variable} = {source}.{step.method}"
        lines += [f"if {step.condition}:", f"\t{line}"] if step.condition else [line]
        source = variable
    return lines


def step_if(flag: Node | None, method: str, default: bool = False) -> list[Step]:
    """The step for an argument that is true or false, of which the source may not show which."""
    written = str(default) if flag is None else word(flag)
    if written in ("False", "0", "None"):
        return []
    return [Step(method, "" if written in ("True", "1") else quote(flag))]


def keyword(name: str, value: Node | None) -> str:
    """A further argument, if the user gave it."""
    return "" if value is None else f", {name}={quote(value)}"


def as_tuple(parts: Sequence[str]) -> str:
    return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"
