"""Move the lines that work on one record into a function, for ``map``."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from tf1pipe.migrate.writing import blocks, captures, flow, names, values
from tf1pipe.migrate.writing.drafts import WIDTH, draft_of, fresh_name, refusal
from tf1pipe.migrate.writing.project import Project
from tf1pipe.migrate.writing.streams import Step, Stream
from tf1pipe.rewrite.syntax import contains, start, text
from tf1pipe.rewrite.tree import Node


class Result(NamedTuple):
    """What the function returns."""

    text: str
    nodes: Sequence[Node] = ()  # the expressions that go into it, out of the statement that ends the stretch
    paths: Sequence[str] = ()  # or the variables, which get their values back before that statement


class Place(NamedTuple):
    """Where new lines go: above a statement and its comments, or below it. They get its margin."""

    statement: Node
    is_below: bool = False

    @property
    def onwards(self) -> list[Node]:
        return list(blocks.after(self.statement) if self.is_below else blocks.onwards(self.statement))

    def write(self, lines: Sequence[str]) -> None:
        self.paste(draft_of(self.statement).laid_out(lines, self.statement))

    def paste(self, code: str) -> None:
        draft = draft_of(self.statement)
        draft.require_own_line(self.statement)
        draft.insert(draft.editor.line_end(self.statement) if self.is_below else draft.opening(self.statement), code)


class Stretch:
    """The statements that a stream has passed on its way to a place."""

    def __init__(self, project: Project, stream: Stream, passed: Sequence[Node], place: Place) -> None:
        self.stream = stream
        self.passed = passed
        self.place = place
        self._rest = place.onwards
        self._anchor = place.statement
        self.held = stream.values
        self._project = project
        self._working: list[Node] = []
        for statement in passed:
            if flow.uses(statement, self.held):
                self._working.append(statement)
            self.held = flow.held_after(statement, self.held)

    @property
    def has_work(self) -> bool:
        return bool(self._working or self.stream.opening)

    def live(self) -> list[str]:
        """The record's values that the rest needs, in the order in which they were first set."""
        order = [*re.findall(r"[\w.]+", " ".join([*self.stream.parameters, *self.stream.opening]))]
        order += [one.path for one in names.mentions(*self.passed) if one.writes]
        needed = [path for path in self.held if self._use_in_rest(path, ())]
        return sorted(needed, key=order.index)

    def is_certain(self, path: str) -> bool:
        return path in self.stream.values or any(names.is_replaced(one, path) for one in self._working)

    def are_portable(self, paths: Sequence[str]) -> bool:
        """Whether these values can be the element of a dataset."""
        contents = [line.partition(" = ")[0] for line in self.stream.opening if ".io.read_file(" in line]
        tensors = {*self.stream.parameters, *contents, *names.bound_by(*self.passed)}
        return bool(paths) and all(
            path in tensors
            and self.is_certain(path)
            and values.is_portable(values.left_by(self._project, path, self.passed))
            for path in paths
        )

    def mapped(self, result: Result, threads: str = "") -> Stream:
        """Write the function and its ``map`` above the rest. The parameters are still to be renamed."""
        function = self.function(result)
        if not function:
            return self.stream
        parallel = f", num_parallel_calls={threads}" if threads else ""
        self.place.write(self.stream.steps([Step(f"map({function}{parallel})")]))
        return self.stream._replace(dataset=self.stream.variable, opening=())

    def is_order_free(self) -> bool:
        return not captures.draws_in_step(self._project, self.passed)

    def function(self, result: Result, is_needed: bool = False) -> str:
        """Its name or text, and ``""`` if it would return its element as it is."""
        moved = self._moved(result)
        self._check(moved, result)
        signature = ", ".join([*self.stream.parameters, *(f"{name}={name}" for name in self._inherited(moved, result))])
        if not moved and not self.stream.opening and not is_needed:
            if result.text in (self.stream.element, f"tuple({self.stream.element})"):
                return ""
            if "\n" not in result.text and len(signature + result.text) < WIDTH - 40:
                return (
                    f"lambda {signature}: ({result.text})"
                    if "," in result.text
                    else f"lambda {signature}: {result.text}"
                )
        return self._define(signature, moved, result)

    def _define(self, signature: str, moved: list[Node], result: Result) -> str:
        anchor, draft = self._anchor, draft_of(self._anchor)
        is_decoding = re.search(r"decode|parse|read_file", " ".join([*self.stream.opening, *map(text, moved)]))
        is_first = is_decoding and not any(re.search(r"= decode\w*\(", line) for line in self.stream.opening)
        name = fresh_name(anchor, *(("decode", "decode_record") if is_first else ("preprocess", "prepare")))
        unset = [f"{path} = None" for path in result.paths if not self.is_certain(path) and f"{path}=" not in signature]
        margin = draft.editor.margin(anchor) + draft.editor.step(anchor)
        head = [f"def {name}({signature}):", *(f"\t{line}" for line in (*self.stream.opening, *unset))]
        body = "".join(draft.cut(statement, margin) for statement in moved)
        above = [one for one in blocks.neighbours(anchor) if start(one) < start(anchor)]
        is_at_top = not self.place.is_below and all(any(one is other for other in moved) for one in above)
        self.place.write(head if is_at_top else ["", *head])
        self.place.paste(body if len(head) > 1 else re.sub(r"\A\s*\n", "", body))
        self.place.write([f"\treturn {result.text}", ""])
        return name

    def _moved(self, result: Result) -> list[Node]:
        """Those that work on the record, and those that only they need."""
        inside = list(result.nodes)
        moved: list[Node] = []
        outside: list[Node] = []
        for statement in reversed(self.passed):
            written = names.written_by(statement)
            is_wanted = any(names.first_use(inside, path) for path in written)
            is_shared = any(names.first_use(outside, path) or self._use_in_rest(path, result.nodes) for path in written)
            can_move = not is_shared and not any("." in path for path in written) and not blocks.jumps(statement)
            if any(statement is one for one in self._working) or (
                is_wanted and can_move and not captures.must_stay(self._project, statement)
            ):
                inside.insert(0, statement)
                moved.insert(0, statement)
            else:
                outside.insert(0, statement)
        return moved

    def _use_in_rest(self, path: str, leaving: Sequence[Node]) -> Node | None:
        """Where the code that stays reads what a path holds at the end of the stretch."""
        anchor, scope = self._anchor, blocks.owner_of(self._anchor)
        if not leaving:
            found = names.first_use(self._rest, path)
        else:
            reads = [one for one in names.mentions(anchor) if one.reads and names.overlaps(one.path, [path])]
            found = next((one for one in reads if not any(contains(node, one.leaf) for node in leaving)), None)
            if not found and not names.is_replaced(anchor, path):
                found = names.first_use(self._rest[1:], path)
        if found:
            return found.leaf
        if any(names.is_replaced(one, path) and not blocks.leaves(one) for one in self._rest):
            return None
        if path.startswith("self."):
            elsewhere = self._project.attribute_reads(path.split(".")[1])
        else:
            elsewhere = [one.leaf for one in names.closures(scope, path)]
        return next((one for one in elsewhere if not any(contains(own, one) for own in (*self.passed, *leaving))), None)

    def _check(self, moved: list[Node], result: Result) -> None:
        for statement in filter(blocks.jumps, moved):
            raise refusal(statement, "the lines that work on a record leave their block here, so they are no function")
        for path in sorted((self.held - set(result.paths)) | (self.held & self._globals())):
            use = self._anchor if path in self._globals() else self._use_in_rest(path, result.nodes)
            if use is not None:
                raise refusal(
                    use,
                    f"`{path}` belongs to a single record, and is needed here, outside the lines that go in the map",
                )
        staying = [one for one in self.passed if not any(one is other for other in moved)]
        for statement in staying:
            earlier = names.read_by(*(one for one in moved if start(one) < start(statement))) | {self.stream.dataset}
            for path in names.written_by(statement):
                if names.overlaps(path, earlier) and path not in self.stream.values:
                    raise refusal(statement, f"`{path}` changes here, between the lines that go in the map")
        captures.require_mappable(self._project, [*moved, *result.nodes])
        own = names.written_by(*moved) | self.stream.values
        free = [one for one in names.mentions(*moved, *result.nodes) if not names.overlaps(one.path, own)]
        captures.require_constant(self._project, free)

    def _globals(self) -> set[str]:
        scope = blocks.owner_of(self._anchor)
        return names.declared_global(scope) if scope.kind == "funcdef" else set()

    def _inherited(self, moved: list[Node], result: Result) -> list[str]:
        """Variables that the lines both take from outside and assign, which would make them local and unset."""
        found = []
        for name in sorted(names.bound_by(*moved) - self.stream.values):
            is_read = names.first_use([*moved, *result.nodes], name) or (
                name in result.paths and not self.is_certain(name)
            )
            writer = next(one for one in moved if name in names.bound_by(one))
            if is_read and (names.definitions(name, writer) or values.Slot(blocks.owner_of(writer), name).is_parameter):
                found.append(name)
        return found
