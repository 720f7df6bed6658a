"""Follow a queue of file names to every producer that may fill it, and every read that may empty it.

The dataset takes the queue's way through the user's variables and functions, so all of them are ported or none.
"""

from __future__ import annotations

import re

from tf1pipe.migrate.writing import blocks, names, queue_calls
from tf1pipe.migrate.writing.drafts import draft_of, refusal
from tf1pipe.migrate.writing.project import Project, bound
from tf1pipe.migrate.writing.values import Slot, makers, returns, slot_of
from tf1pipe.rewrite.syntax import Call, contains, text
from tf1pipe.rewrite.tree import Node, attribute_name, is_call, word


class Handles:
    """What has been met so far, on the ways of all the queues that were followed."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.producers: dict[int, Call] = {}
        self.consumers: list[tuple[Call, Call | None]] = []  # each with the unreached call that led to it, if any
        self.functions: dict[int, Node] = {}  # those that take or return a dataset now
        self.calls: list[Call] = []  # of them
        self._slots: dict[tuple[int, str], Slot] = {}
        self._returning: set[int] = set()
        self._via: Call | None = None

    def follow_back(self, parts: list[Node]) -> None:
        path, call = names.path_of(*parts), queue_calls.as_call(parts)
        function = self.project.callee(call) if call else None
        if path:
            self._visit(slot_of(path, parts[0]), parts[0])
        elif function is not None:
            self._visit_returns(function)
        elif call and call.name in queue_calls.PRODUCERS:
            if id(call.brackets) not in self.producers:
                self.producers[id(call.brackets)] = call
                self._follow_on(call.chain.children[: call.position + 1])
        elif text(*parts) != "None":
            raise refusal(parts[0], "this queue is not made by one of `tf.train`'s input producers")

    def rename(self) -> None:
        """A dataset should not be called a queue. Attributes keep their names, since other code may use them."""
        for slot in self._slots.values():
            if "." in slot.path or "queue" not in slot.path:
                continue
            draft = draft_of(slot.scope)
            name = draft.fresh_name(slot.scope, slot.path.replace("queue", "dataset"))
            leaves = [mention.leaf for mention in slot.mentions()]
            if slot.is_parameter:
                leaves += [leaf for leaf in names.parameters(slot.scope) if leaf.value == slot.path]
                given = [bound(call, slot.scope).get(slot.path) for call in self.project.callers(slot.scope)]
                leaves += [one.parent.children[0] for one in given if one and word(one.prev_sibling) == "="]
                docstring = blocks.body_of(slot.scope)[0].children[0]
                if docstring.kind == "STRING":
                    draft.replace(docstring, re.sub(rf"\b{slot.path}\b", name, docstring.value))
            for leaf in leaves:
                draft_of(leaf).replace(leaf, name)

    def _visit(self, slot: Slot, at: Node) -> None:
        if (id(slot.scope), slot.path) in self._slots:
            return
        self._slots[id(slot.scope), slot.path] = slot
        found = slot.mentions()
        if not slot.is_parameter and not any(mention.writes for mention in found):
            raise refusal(at, f"the source does not show where the queue `{slot.path}` comes from")
        for mention in found:
            both = blocks.sides(blocks.statement_at(mention.leaf))
            if not mention.writes:
                chain = mention.leaf.parent
                is_first = chain.kind == "power" and chain.children[0] is mention.leaf
                self._follow_on(chain.children[: slot.path.count(".") + 1] if is_first else [mention.leaf])
            elif both and names.path_of(both[0]) == slot.path:
                self.follow_back([both[1]])
            else:
                raise refusal(mention.leaf, f"`{slot.path}` is set here to something that may be no queue")
        _require_one_reader(slot, found)
        if slot.is_parameter:
            self._visit_callers(slot.scope, slot.path)

    def _visit_returns(self, function: Node) -> None:
        if id(function) not in self._returning:
            self._returning.add(id(function))
            for value in returns(function):
                self.follow_back([value])
            self._visit_callers(function, None)

    def _visit_callers(self, function: Node, parameter: str | None) -> None:
        self.functions[id(function)] = function
        outer = self._via
        for call in self.project.callers(function):
            self.calls.append(call)
            self._via = outer or (None if self.project.is_reached(call) else call)
            with self.project.porting(call):
                if parameter is None:
                    self._follow_on(call.chain.children[: call.position + 1])
                elif parameter in bound(call, function):
                    self.follow_back([bound(call, function)[parameter]])
                else:
                    raise refusal(call.chain, f"this call does not pass the queue `{parameter}` by itself")
        self._via = outer

    def _follow_on(self, parts: list[Node]) -> None:
        following = parts[-1].next_sibling if parts[-1].parent.kind == "power" else None
        is_dequeue = attribute_name(following) in queue_calls.DEQUEUES
        if following is not None and is_dequeue and is_call(following.next_sibling):
            self._consume(Call(following.parent, len(parts) + 1))
            return
        if following is None:
            value = parts[-1].parent if parts[-1].parent.kind == "power" else parts[-1]
            if self._follow_value(value):
                return
        raise refusal(parts[0], "the queue is used here for more than to read from it, which a dataset does not allow")

    def _consume(self, call: Call) -> None:
        if not any(call.brackets is known.brackets for known, _ in self.consumers):
            self.consumers.append((call, None if self.project.is_reached(call) else self._via))

    def _follow_value(self, value: Node) -> bool:
        statement = blocks.statement_at(value)
        both, call = blocks.sides(statement), _taker(value)
        if both and both[1] is value and names.path_of(both[0]):
            self._visit(slot_of(names.path_of(both[0]), value), value)
            return True
        if blocks.returned_value(statement) is value:
            self._visit_returns(blocks.owner_of(statement))
            return True
        if call is None:
            return False
        if reader_of(self.project, call) and queue_calls.subject(call) is value:
            self._consume(call)
            return True
        function = self.project.callee(call)
        taking = [name for name, given in bound(call, function).items() if given is value] if function else []
        for name in taking:
            self._visit(Slot(function, name), value)
        return bool(taking)


def reader_of(project: Project, read: Call) -> list[Call]:
    """The calls that may have made the reader, if this is a ``read`` of one."""
    if read.name not in queue_calls.READS or not read.arguments or not read.receiver:
        return []
    return [
        call for call in makers(project, read.receiver) if call.name.endswith("Reader") and not project.callee(call)
    ]


def _taker(value: Node) -> Call | None:
    """The call that has a value for an argument."""
    holder = value.parent
    while holder.kind in ("argument", "arglist"):
        holder = holder.parent
    if not is_call(holder):
        return None
    return Call(holder.parent, next(at for at, child in enumerate(holder.parent.children) if child is holder))


def _require_one_reader(slot: Slot, found: list[names.Mention]) -> None:
    """Readers of one queue share out its files, whereas each reader of a dataset gets them all."""
    uses = [mention.leaf for mention in found if not mention.writes]
    for use in uses:
        statement = blocks.statement_at(use)
        again = names.use_after(statement, slot.path) if not names.is_replaced(statement, slot.path) else None
        twice = [one for one in uses if one is not use and contains(statement, one)]
        if again or twice:
            where = again.leaf if again else twice[0]
            raise refusal(where, f"several readers share the queue `{slot.path}`, and each would get all of its files")
