"""Where a stream ends in an iterator, whose tensors the rest of the script takes as it took the queue's."""

from __future__ import annotations

import re
from typing import NamedTuple

from tf1pipe.migrate.writing import batching, blocks, flow, names, queue_calls, simplifying, values
from tf1pipe.migrate.writing.captures import require_constant
from tf1pipe.migrate.writing.drafts import draft_of, fresh_name, quote, refusal, tag, tensorflow
from tf1pipe.migrate.writing.mapping import Place, Result, Stretch
from tf1pipe.migrate.writing.project import Project
from tf1pipe.migrate.writing.streams import Mark, Step, Stream, lines_for
from tf1pipe.migrate.writing.taps import dataset_name
from tf1pipe.rewrite.syntax import Call, calls, start
from tf1pipe.rewrite.tree import Node

_DECODING = re.compile(
    r"(decode|parse|string|to|sparse)_\w+|\w+Feature|read_file|substr|cast|reshape|set_shape|stack|concat|split|slice"
    r"|transpose|expand_dims|squeeze|one_hot"
)


class Ending(NamedTuple):
    """Its number in ``Endings.all`` is the tag of its ``get_next``."""

    calls: tuple[Call, ...]  # its batcher or, without one, the calls of its stream
    mark: Mark | None


class Endings:
    def __init__(self, project: Project, uses_table: bool) -> None:
        self.all: list[Ending] = []
        self.dropped: list[Node] = []  # arguments that have no twin
        self._project = project
        self._uses_table = uses_table
        self._iterators: dict[int, str] = {}

    def at_batcher(self, stretch: Stretch, batcher: Call) -> None:
        simplifying.require_own_statement(batcher)
        element, threads = batching.element_of(self._project, batcher), batching.threads_of(batcher)
        result = Result(element.text, [queue_calls.subject(batcher)])
        stream = stretch.mapped(result, "" if threads is None else quote(threads))
        steps = batching.batch_steps(self._project, batcher, element, stream.variable)
        self._replace(batcher, element, stream.steps(steps), stream.variable)
        if threads is not None and stream is stretch.stream:
            self.dropped.append(threads)

    def at_lone_batcher(self, batcher: Call) -> None:
        """One that is given whole arrays, again and again."""
        simplifying.require_own_statement(batcher)
        require_constant(self._project, names.mentions(queue_calls.subject(batcher)))
        element, variable = batching.element_of(self._project, batcher), dataset_name(batcher.chain)
        tensors = f"({element.text})" if element.is_bare else element.text
        source = f"{tensorflow(batcher.chain)}.data.Dataset.from_tensors({tensors})"
        steps = [Step("repeat()"), *batching.batch_steps(self._project, batcher, element, variable)]
        self._replace(batcher, element, lines_for(variable, source, steps), variable)

    def after_decoding(self, stream: Stream, tap: Node) -> None:
        """With no batcher to say where the input ends, the map gets the lines that plainly decode."""
        decoding = self._decoding(stream, tap)
        for count in reversed(range(len(decoding) + 1)):
            place = Place([tap, *decoding][count], is_below=True)
            stretch = Stretch(self._project, stream, decoding[:count], place)
            live = stretch.live()
            if stretch.has_work and stretch.are_portable(live):
                stream = stretch.mapped(Result(", ".join(live), paths=live))
                stream = stream.of(live, Mark(place.statement, ", ".join(live)))
                place.write(self.unbatched(stream, tap))
                return
        Place(tap, is_below=True).write(self.unbatched(stream, tap))

    def unbatched(self, stream: Stream, at: Node) -> list[str]:
        """The lines that give the stream's values back to the user's variables."""
        lines, taking = self._taking(at, stream.variable, Ending(stream.calls, stream.twin))
        if stream.parameters[0].startswith("*"):
            taking = f"list({taking})"
        return [*stream.steps([batching.PREFETCH]), *lines, f"{stream.element} = {taking}", *stream.opening]

    def _replace(self, batcher: Call, element: batching.Element, steps: list[str], dataset: str) -> None:
        if any(one.calls[0].brackets is batcher.brackets for one in self.all):
            raise refusal(batcher.chain, "the records of several inputs come to this call by different ways")
        lines, taking = self._taking(batcher.chain, dataset, Ending((batcher,), None))
        if element.kind == "tuple" and not batching.is_unpacked(batcher):
            taking = f"list({taking})"
        draft_of(batcher.chain).replace_call(batcher, taking, [*steps, *lines])
        self.dropped += [value for name, value in queue_calls.arguments(batcher).items() if name == "capacity"]

    def _taking(self, at: Node, dataset: str, ending: Ending) -> tuple[list[str], str]:
        scope, statement = id(blocks.owner_of(at)), blocks.statement_at(at)
        shares_a_statement = any(blocks.statement_at(one.calls[-1].chain) is statement for one in self.all)
        if scope not in self._iterators or shares_a_statement:
            self._iterators[scope] = fresh_name(at, "iterator", "input_iterator")
        self.all.append(ending)
        iterator = self._iterators[scope]
        lines = batching.iterator_lines(at, iterator, dataset, self._uses_table)
        return lines, f"{iterator}.get_next(){tag(len(self.all) - 1)}"

    def _decoding(self, stream: Stream, tap: Node) -> list[Node]:
        """The statements after the tap, up to the last of those that work on the record and do nothing but decode."""
        passed: list[Node] = []
        count, held = 0, stream.values
        for statement in (one for one in blocks.neighbours(tap) if start(one) > start(tap)):
            if not self._only_decodes(statement, held):
                break
            passed.append(statement)
            count = len(passed) if flow.uses(statement, held) else count
            held = flow.held_after(statement, held)
        return passed[:count]

    def _only_decodes(self, statement: Node, held: flow.Held) -> bool:
        if statement.kind != "simple_stmt" or blocks.jumps(statement):
            return False
        made = calls(statement)
        if not all(_DECODING.fullmatch(call.name) or call.owner.endswith(".image") for call in made):
            return False
        if any(self._project.callee(call) is not None or "summary" in call.owner for call in made):
            return False
        outer = [one for one in names.mentions(statement) if one.reads and not names.overlaps(one.path, held)]
        behind = [call for one in outer for call in values.calls_behind(self._project, one.path, one.leaf)]
        return all(_DECODING.fullmatch(call.name) for call in behind if values.is_tensorflow(call))
