"""Lead each stream from its tap to its end: through branches, out of the functions that read, into those that batch."""

from __future__ import annotations

import functools
from typing import Callable, NamedTuple, Sequence

from tf1pipe.migrate.writing import batching, blocks, flow, functions, names, queue_calls, simplifying, taps, values
from tf1pipe.migrate.writing.drafts import draft_of, fresh_name, quote, refusal, tensorflow
from tf1pipe.migrate.writing.endings import Endings
from tf1pipe.migrate.writing.mapping import Place, Result, Stretch
from tf1pipe.migrate.writing.project import Project, name_of
from tf1pipe.migrate.writing.streams import Mark, Stream, as_tuple
from tf1pipe.rewrite.syntax import Call, contains, start
from tf1pipe.rewrite.tree import Node


class _Tap(NamedTuple):
    """A call whose result is a record. ``open`` rewrites its statement."""

    call: Call
    open: Callable[[], Stream]
    via: Call | None  # the call that led to it, if the run did not come that way


class _Arrival(NamedTuple):
    """The streams that have come to the end of an ``if``, each through a clause of its own."""

    statement: Node
    streams: list[Stream]


class Porter:
    def __init__(self, project: Project, endings: Endings) -> None:
        self.functions: dict[int, Node] = {}  # those that take or return a dataset now
        self.calls: list[Call] = []  # of them, and ported with them
        self._project = project
        self._endings = endings
        self._flow = flow.Flow(project)
        self._waiting: list[_Tap] = []
        self._via: Call | None = None
        self._arrivals: dict[int, _Arrival] = {}
        self._taking: dict[int, tuple[list[str], str]] = {}  # by function: its old parameters, and the new one
        self._returns: dict[int, list[Stream]] = {}

    def add(self, call: Call, via: Call | None) -> None:
        self._waiting.append(_Tap(call, functools.partial(taps.open_tap, self._project, call), via))

    def run(self) -> None:
        while self._waiting:
            tap = min(self._waiting, key=self._turn)
            self._waiting = [one for one in self._waiting if one is not tap]
            self._via = tap.via
            with self._project.porting(tap.via):
                statement = blocks.statement_at(tap.call.chain)
                stream = tap.open()
                if self._flow.batchers_from(tap.call):
                    self._walk(stream, statement, list(blocks.after(statement)))
                else:
                    self._endings.after_decoding(stream, statement)
        self._check_complete()

    def _turn(self, tap: _Tap) -> tuple[bool, int]:
        """The functions that read come before their callers, which may bring several streams together."""
        scope = blocks.owner_of(tap.call.chain)
        return any(blocks.owner_of(one.chain) is scope for one in self._flow.batchers_from(tap.call)), start(
            tap.call.chain
        )

    def _check_complete(self) -> None:
        for statement, _ in self._arrivals.values():
            raise refusal(statement, "not every branch here takes its record from a queue, so not all can be datasets")
        for key, streams in self._returns.items():
            if len(streams) != len(values.returns(self.functions[key])):
                raise refusal(self.functions[key], "this function does not always return a record from a queue")

    def _walk(self, stream: Stream, last: Node | None, ahead: list[Node]) -> None:
        """Some batcher is known to lie ahead. ``last`` is the statement that the stream comes from."""
        passed: list[Node] = []
        held = stream.values
        while ahead:
            statement, *ahead = ahead
            stretch = Stretch(self._project, stream, passed, Place(statement))
            left = [one for one in blocks.nesting(last)[1:] if not contains(one, statement)] if last else []
            branching = next((one for one in left if one.kind != "with_stmt"), None)
            if branching is not None:
                self._leave(stream, passed, last, branching)
                return
            other = self._tap_to_zip(statement, ahead, held)
            if other is not None:
                stream = self._zip(self._settled(stretch), other)
                passed, held, last = [], stream.values, statement
            elif statement.kind == "with_stmt" and self._flow.batchers([statement], held):
                self._require_untouched_header(statement, held)
                ahead = [*blocks.clauses(statement)[0].body, *ahead]
            elif self._ends_at(stretch, statement):
                return
            else:
                passed, held, last = [*passed, statement], flow.held_after(statement, held), statement
        raise refusal(stream.calls[-1].chain, "the source does not show how this record comes to its batcher")

    def _ends_at(self, stretch: Stretch, statement: Node) -> bool:
        held = stretch.held
        if not flow.uses(statement, held):
            return False
        is_batched = bool(self._flow.batchers([statement], held))
        if statement.kind == "if_stmt" and (is_batched or blocks.jumps(statement)):
            self._fork(stretch, statement)
            return True
        if not is_batched:
            return False
        if statement.kind != "simple_stmt":
            raise refusal(statement, "the record is batched inside a loop, a `try` or a function within this one")
        takers = self._flow.takers(statement, held)
        if not takers:
            self._return(stretch, statement)
        elif queue_calls.is_batcher(takers[0]):
            self._endings.at_batcher(stretch, takers[0])
        else:
            self._enter(stretch, takers[0])
        return True

    def _threads(self, stretch: Stretch) -> str:
        """For a map that is not beside its batcher, where the user's number of threads is out of reach."""
        batchers = self._flow.batchers(stretch.place.onwards, stretch.held)
        seen = [
            one
            for batcher in batchers
            if "join" not in batcher.name
            for one in self._project.seen(batcher, "num_threads")
        ]
        is_threaded = bool(batchers) and all(batching.threads_of(one) is not None for one in batchers)
        if is_threaded and (stretch.is_order_free() or (seen and 1 not in seen)):
            return f"{tensorflow(stretch.place.statement)}.data.experimental.AUTOTUNE"
        return ""

    def _settled(self, stretch: Stretch) -> Stream:
        """With the work so far in a map or, unless its results are all tensors, in a function for later maps."""
        if not stretch.has_work or not stretch.passed:
            return stretch.stream
        live = stretch.live()
        result = Result(", ".join(live), paths=live)
        if stretch.are_portable(live):
            return stretch.mapped(result, self._threads(stretch)).of(live, Mark(stretch.passed[-1], result.text))
        stream, function = stretch.stream, stretch.function(result, is_needed=True)
        return stream._replace(
            opening=(f"{result.text} = {function}({', '.join(stream.parameters)})",), values=frozenset(live)
        )

    def _require_untouched_header(self, statement: Node, held: flow.Held) -> None:
        if any(flow.uses(node, held) for header, _ in blocks.clauses(statement) for node in header):
            raise refusal(statement, "this header depends on the record, and has the batcher inside it")

    def _fork(self, stretch: Stretch, statement: Node) -> None:
        self._require_untouched_header(statement, stretch.held)
        stream, later = self._settled(stretch), list(blocks.after(statement))
        bodies = [body for _, body in blocks.clauses(statement)]
        staying = [body for body in bodies if not any(map(blocks.leaves, body))]
        if not blocks.always_runs_a_clause(statement):
            bodies.append([])
        batched_later = not any(
            flow.uses(one, stream.values) for body in staying for one in body
        ) and self._flow.batchers(later, stream.values)
        for body in bodies:
            goes_on = not any(map(blocks.leaves, body))
            if self._flow.batchers(body, stream.values):
                self._walk(stream, None, body)
            elif goes_on and batched_later:
                continue
            elif any(names.first_use([*body, *later] if goes_on else body, path) for path in stream.values):
                lines = self._endings.unbatched(stream, statement)
                if body:
                    Place(body[0]).write(lines)
                else:
                    Place(statement, is_below=True).write(["else:", *(f"\t{line}" for line in lines)])
        if batched_later:
            self._walk(stream, None, later)

    def _leave(self, stream: Stream, passed: list[Node], last: Node, statement: Node) -> None:
        """Each clause of an ``if`` leaves a dataset of the same values in the same variable."""
        if statement.kind != "if_stmt":
            raise refusal(statement, "the record is read inside this statement, and batched outside it")
        outermost = [one for one in blocks.nesting(last) if contains(statement, one)][-2]
        stretch = Stretch(self._project, stream, passed, Place(outermost, is_below=True))
        streams = self._arrivals.setdefault(id(statement), _Arrival(statement, [])).streams
        live = stretch.live()
        if streams and set(live) == streams[0].values:
            live, stretch.stream = list(streams[0].parameters), stream._replace(variable=streams[0].variable)
        if not stretch.are_portable(live) or (streams and tuple(live) != streams[0].parameters):
            raise refusal(statement, "the branches here do not all leave the record in the same plain tensors")
        stream = stretch.mapped(Result(", ".join(live), paths=live), self._threads(stretch))
        stretch.place.write(stream.steps([]))
        streams.append(stream._replace(dataset=stream.variable).of(live, Mark(statement, ", ".join(live))))
        staying = [body for _, body in blocks.clauses(statement) if not any(map(blocks.leaves, body))]
        if len(streams) == len(staying) and blocks.always_runs_a_clause(statement):
            del self._arrivals[id(statement)]
            self._walk(streams[0], statement, list(blocks.after(statement)))

    def _tap_to_zip(self, statement: Node, ahead: list[Node], held: flow.Held) -> _Tap | None:
        for tap in (one for one in self._waiting if blocks.statement_at(one.call.chain) is statement):
            ours = {id(one.brackets) for one in self._flow.batchers(ahead, flow.held_after(statement, held))}
            if any(id(one.brackets) in ours for one in self._flow.batchers_from(tap.call)):
                return tap
        return None

    def _zip(self, first: Stream, tap: _Tap) -> Stream:
        self._waiting = [one for one in self._waiting if one is not tap]
        second, statement = tap.open(), blocks.statement_at(tap.call.chain)
        if first.dataset in names.written_by(statement) or first.values & second.values:
            raise refusal(statement, "this takes the variables of the record above it; give each input its own")
        parameters: list[str] = []
        opening: list[str] = []
        for stream in (first, second):
            is_single = stream.parameters == (stream.element,) and stream.element not in parameters
            parameters.append(stream.element if is_single else fresh_name(statement, "record", "other_record"))
            opening += stream.opening if is_single else [f"{stream.element} = {parameters[-1]}", *stream.opening]
        zipped = f"{tensorflow(statement)}.data.Dataset.zip({as_tuple([first.dataset, second.dataset])})"
        draft_of(statement).add_after(statement, [f"{first.variable} = {zipped}"])
        twin = Mark(statement, f"({first.twin.value}), ({second.twin.value})")
        held = first.values | second.values
        return Stream(first.variable, first.variable, tuple(parameters), tuple(opening), held, twin, first.calls)

    def _return(self, stretch: Stretch, statement: Node) -> None:
        """The function returns a dataset of what it returned or, failing that, its records and their decoder."""
        function, value = blocks.owner_of(statement), blocks.returned_value(statement)
        parts, callers = values.elements(value), self._project.callers(function)
        is_mapped = (
            len(values.returns(function)) == 1
            and len(parts) != 1
            and all(self._is_tensor(part, stretch) for part in parts or [value])
            and all(len(values.elements(simplifying.target_of(one, "example"))) in (0, len(parts)) for one in callers)
        )
        result = Result(", ".join(map(quote, parts)) if is_mapped and parts else quote(value), [value])
        if is_mapped:
            stream = stretch.mapped(result, self._threads(stretch))
            draft_of(value).replace(value, stream.dataset)
        else:
            stream = stretch.stream
            draft_of(value).replace(value, f"{stream.dataset}, {stretch.function(result, is_needed=True)}")
        self.functions[id(function)] = function
        streams = self._returns.setdefault(id(function), [])
        streams.append(stream)
        if len(stream.parameters) != len(streams[0].parameters):
            raise refusal(statement, "the function's returns come from records of different forms")
        for call in callers if len(streams) == 1 else []:
            opener = self._mapped_result if is_mapped else self._deferred_result
            via = None if self._project.is_reached(call) else call
            self._waiting.append(_Tap(call, functools.partial(opener, call, stream, bool(parts)), via or self._via))
            self.calls.append(call)

    def _is_tensor(self, node: Node, stretch: Stretch) -> bool:
        path = names.path_of(node)
        if path:
            return stretch.are_portable([path])
        return flow.uses(node, stretch.held) and values.is_portable(values.sources(self._project, [node]))

    def _mapped_result(self, call: Call, inner: Stream, is_tuple: bool) -> Stream:
        target, variable = simplifying.target_of(call, "example"), taps.dataset_name(call.chain)
        stream = taps.stream_into(target, call, variable, is_tuple)
        draft_of(target).replace(target, variable)
        return stream._replace(calls=(*inner.calls, call))

    def _deferred_result(self, call: Call, inner: Stream, _: bool) -> Stream:
        target, variable = simplifying.target_of(call, "example"), taps.dataset_name(call.chain)
        decoder = fresh_name(target, "decode", "decode_record")
        stars = [name[: name.startswith("*")] for name in inner.parameters]
        parameters = tuple(star + fresh_name(target, name.lstrip("*")) for star, name in zip(stars, inner.parameters))
        opening = (f"{quote(target)} = {decoder}({', '.join(parameters)})",)
        draft_of(target).replace(target, f"{variable}, {decoder}")
        held = frozenset(names.written_by(target))
        return Stream(variable, variable, parameters, opening, held, inner.twin, (*inner.calls, call))

    def _enter(self, stretch: Stretch, call: Call) -> None:
        """The function that batches takes a dataset in the place of the record's tensors."""
        simplifying.require_own_statement(call)
        function = self._project.callee(call)
        given = flow.given(call, function, stretch.held)
        found = [values.sources(self._project, [value]) for value in given.values()]
        is_list = len(given) == 1 and values.is_sequence(found[0])
        if not is_list and not all(map(values.is_portable, found)):
            raise refusal(call.chain, f"`{call.name}` batches values that are not plain tensors; pass each by itself")
        written = ", ".join(map(quote, given.values()))
        result = Result(f"tuple({written})" if is_list else written, list(given.values()))
        stream = stretch.mapped(result, self._threads(stretch))
        parameters = [f"*{name}" for name in given] if is_list else list(given)
        if id(function) not in self._taking:
            self._port_batching(function, stream, parameters)
        expected, parameter = self._taking[id(function)]
        if parameters != expected:
            raise refusal(call.chain, f"the calls of `{name_of(function)}` pass their records in different parameters")
        functions.pass_dataset(call, list(given.values()), parameter, stream.dataset)
        self.calls.append(call)

    def _port_batching(self, function: Node, outer: Stream, parameters: Sequence[str]) -> None:
        body, held = blocks.body_of(function), [name.lstrip("*") for name in parameters]
        variable = taps.dataset_name(body[0])
        self._taking[id(function)] = (list(parameters), variable)
        self.functions[id(function)] = function
        functions.take_dataset(function, held, variable)
        twin = Mark(function, ", ".join(held))
        self._walk(Stream(variable, variable, tuple(parameters), (), frozenset(held), twin, outer.calls), None, body)
