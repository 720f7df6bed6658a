"""Bring code into the one shape that the rest knows: each stage is an assignment, and a join has one reader.

Each step edits a draft and raises ``Simplified``, so that the port starts again from the new text.
"""

from __future__ import annotations

from typing import Iterable, NoReturn

from tf1pipe.migrate.writing import blocks, names, queue_calls
from tf1pipe.migrate.writing.drafts import Draft, draft_of, fresh_name, quote, refusal
from tf1pipe.migrate.writing.handles import reader_of
from tf1pipe.migrate.writing.project import Project
from tf1pipe.migrate.writing.values import elements, slot_of
from tf1pipe.rewrite.syntax import Call, calls, contains, end, start, text
from tf1pipe.rewrite.tree import Node, word

_UNLIKE = "the items of this join are not made alike, by one loop over a `range`, so no one dataset stands for them"


class Simplified(Exception):
    def __init__(self, drafts: Iterable[Draft], keeps_behaviour: bool) -> None:
        super().__init__(keeps_behaviour)
        self.versions = {draft.path: draft.next_version() for draft in drafts}
        self.keeps_behaviour = keeps_behaviour


def target_of(call: Call, *wanted: str) -> Node:
    """What a call's result is assigned to. One that is part of a larger statement first gets a variable."""
    target = _plain_target(call)
    if target is None:
        name = fresh_name(call.chain, *wanted)
        _hoist(call, name, name, call.span[1])
    return target


def key_and_value(read: Call) -> list[Node]:
    target = _plain_target(read)
    if target is not None and len(elements(target)) == 2 and all(map(names.path_of, elements(target))):
        return elements(target)
    key, value = fresh_name(read.chain, "key"), fresh_name(read.chain, "value", "record")
    chosen = {"[0]": key, ".key": key, "[1]": value, "[-1]": value, ".value": value}
    if read.after and text(read.after[0]) in chosen:
        _hoist(read, f"{key}, {value}", chosen[text(read.after[0])], end(read.after[0]))
    _hoist(read, f"{key}, {value}", f"({key}, {value})", read.span[1])


def require_own_statement(call: Call) -> None:
    """Lines for the call must be able to go above its statement."""
    statement = blocks.statement_at(call.chain)
    if statement.kind != "simple_stmt" or len(statement.children) != 2 or not blocks.runs_once(call.chain):
        raise refusal(
            call.chain, f"`{call.name}` is called in the middle of other code; give it a statement of its own"
        )


def unroll(project: Project, join: Call) -> None:
    """Make a join's items once, and tell the join and the read how many there were."""
    if "num_threads" in queue_calls.arguments(join):
        return
    given = queue_calls.subject(join)
    made = names.definitions(names.path_of(given), given) if names.path_of(given) else []
    first = blocks.sides(made[0]) if made else None
    if len(made) == 2:
        item, count = _unroll_loop(project, given, *sorted(made, key=start))
    elif len(made) == 1 and first:
        _require_no_other_use(given, made)
        value, count = _unroll_list(project, first[1])
        item = fresh_name(given, "example")
        draft_of(given).replace_span(start(first[0]), end(first[1]), f"{item} = {value}")
    else:
        item, count = _unroll_list(project, given)
    draft_of(given).replace(given, item)
    _pass(join, f"num_threads={count}")
    raise Simplified([one for one in project.drafts.values() if one.is_edited], keeps_behaviour=False)


def _plain_target(call: Call) -> Node | None:
    both = blocks.sides(blocks.statement_at(call.chain))
    return both[0] if both and both[1] is call.chain and not call.after else None


def _hoist(call: Call, target: str, use: str, last: int) -> NoReturn:
    require_own_statement(call)
    draft = Draft(draft_of(call.chain).path, draft_of(call.chain).version)  # without the port's edits
    draft.add_before(blocks.statement_at(call.chain), [f"{target} = {draft.editor.one_expression(call)}"])
    draft.replace_span(call.span[0], last, use)
    raise Simplified([draft], keeps_behaviour=True)


def _unroll_list(project: Project, listed: Node) -> tuple[str, str]:
    """The text of an item, and that of their number."""
    inner = listed.children[1] if listed.kind == "atom" and len(listed.children) == 3 else listed
    loop = blocks.loop_of(inner)
    if loop is not None and len(loop.children) == 4:
        item, count = inner.children[0], _rounds(loop.children[1], loop.children[3], [inner.children[0]])
    elif len({text(one) for one in elements(listed)}) == 1:
        item, count = elements(listed)[0], str(len(elements(listed)))
    else:
        raise refusal(listed, _UNLIKE)
    _tell_readers(project, [item], count)
    return quote(item), count


def _unroll_loop(project: Project, given: Node, empty: Node, append: Node) -> tuple[str, str]:
    """For ``items = []``, and a loop whose last statement is ``items.append(...)``."""
    loop, call, both = blocks.nesting(append)[1:2], queue_calls.as_call([append.children[0]]), blocks.sides(empty)
    if not (loop and loop[0].kind == "for_stmt" and call and call.name == "append" and both and text(both[1]) == "[]"):
        raise refusal(given, _UNLIKE)
    (header, body), *others = blocks.clauses(loop[0])
    if others or body[-1] is not append or blocks.jumps(*body):
        raise refusal(given, _UNLIKE)
    _require_no_other_use(given, [empty, append])
    count = _rounds(header[1], header[3], body)
    _tell_readers(project, body, count)
    draft, item = draft_of(given), fresh_name(given, "example")
    draft.remove(empty)
    draft.replace_span(*call.span, f"{item} = {quote(call.arguments[0])}")
    draft.dedent(loop[0])
    return item, count


def _rounds(variable: Node, source: Node, body: list[Node]) -> str:
    call = queue_calls.as_call([source])
    if call is None or call.name not in ("range", "xrange") or len(call.arguments) != 1:
        raise refusal(source, _UNLIKE)
    if word(variable) != "_" and names.first_use(body, word(variable)):
        raise refusal(variable, f"the threads of this join differ by `{text(variable)}`, and a map has no threads")
    return quote(call.arguments[0])


def _require_no_other_use(given: Node, makers: list[Node]) -> None:
    for mention in slot_of(names.path_of(given), given).mentions():
        if not any(contains(one, mention.leaf) for one in (given, *makers)):
            raise refusal(mention.leaf, f"the join's list `{text(given)}` is used here too, and a dataset has none")


def _tell_readers(project: Project, nodes: list[Node], count: str) -> None:
    for call in project.reachable(nodes):
        if call.name in (*queue_calls.PRODUCERS, queue_calls.SLICER):
            raise refusal(call.chain, "each item of the join has a producer of its own; let them share one")
    for call in (call for node in nodes for call in calls(node)):
        function = project.callee(call)
        if count != "1" and _has_own_reader(project, call, nodes):
            _pass(call, f"readers={count}")
        elif count != "1" and function is not None and _reads(project, function):
            _pass(call, f"num_readers={count}")
            _add_readers_parameter(project, function)


def _has_own_reader(project: Project, read: Call, nodes: list[Node]) -> bool:
    """Threads that share a reader take turns in one file."""
    return any(contains(node, reader.chain) for reader in reader_of(project, read) for node in nodes)


def _reads(project: Project, function: Node) -> bool:
    return any(reader_of(project, call) for call in project.reachable([function]))


def _add_readers_parameter(project: Project, function: Node) -> None:
    parameters = names.parameters(function)
    if "num_readers" in map(word, parameters):
        return
    signature = function.children[2]
    if "*" in text(signature):
        raise refusal(function, "the number of readers cannot be added to parameters that have `*`")
    listed = [one for one in signature.children[1:-1] for one in one.children or [one] if word(one) != ","]
    offset = end(listed[-1]) if listed else start(signature) + 1
    draft_of(function).replace_span(offset, offset, ", num_readers=1" if listed else "num_readers=1")
    _tell_readers(project, blocks.body_of(function), "num_readers")


def _pass(call: Call, argument: str) -> None:
    offset = call.brackets.children[-1].start
    before = call.brackets.children[-2]
    is_open = not call.arguments or word((before.children or [before])[-1]) == ","
    draft_of(call.chain).replace_span(offset, offset, argument if is_open else f", {argument}")
