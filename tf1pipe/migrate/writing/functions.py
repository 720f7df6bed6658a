"""The user's functions that take or return a dataset after the port."""

from __future__ import annotations

from typing import Sequence

from tf1pipe.migrate.writing import blocks, names
from tf1pipe.migrate.writing.drafts import draft_of, refusal
from tf1pipe.migrate.writing.project import Project, name_of
from tf1pipe.rewrite.syntax import Call, ancestors, calls, contains, end, start
from tf1pipe.rewrite.tree import Node, last_leaf, walk, word


def pass_dataset(call: Call, replaced: Sequence[Node], parameter: str, dataset: str) -> None:
    """One argument takes the place of several."""
    draft = draft_of(call.chain)
    first, *others = [at for at, one in enumerate(call.arguments) if any(contains(one, node) for node in replaced)]
    is_keyword = call.arguments[first].kind == "argument"
    draft.replace(call.arguments[first], f"{parameter}={dataset}" if is_keyword else dataset)
    for at in others:
        draft.replace_span(end(call.arguments[at - 1]), end(call.arguments[at]), "")


def take_dataset(function: Node, replaced: Sequence[str], parameter: str) -> None:
    draft = draft_of(function)
    first, *others = [leaf for leaf in names.parameters(function) if leaf.value in replaced]
    draft.replace(_annotated(first), parameter)
    for part in map(_annotated, others):
        last = part.next_sibling.next_sibling if word(part.next_sibling) == "=" else part
        draft.replace_span(end(part.prev_sibling.prev_sibling), end(last), "")


def keep_old_versions(project: Project, changed: Sequence[Node], ported: Sequence[Call]) -> list[Node]:
    """Code that is not ported needs a function as it was, so the port goes in a copy. Returns those functions."""
    is_ported = {id(call.brackets) for call in ported}
    kept: list[Node] = []
    for _ in changed:  # the old version of one calls the old versions of others
        for function in changed:
            callers = project.callers(function)
            is_needed = project.other_uses(function) or any(
                id(call.brackets) not in is_ported or any(contains(one, call.chain) for one in kept) for call in callers
            )
            if is_needed and not any(function is one for one in kept):
                kept.append(function)
    for function in kept:
        _rename(function, [call for call in project.callers(function) if id(call.brackets) in is_ported])
    for function in sorted(kept, key=start, reverse=True):
        draft_of(function).duplicate(function.parent if function.parent.kind == "decorated" else function)
    return kept


def new_name(function: Node) -> str:
    return f"{name_of(function)}_dataset"


def remove_unused(dropped: Sequence[Node]) -> None:
    """The local variables that served only arguments which have no twin, such as ``capacity``."""
    for mention in names.mentions(*dropped):
        scope = blocks.owner_of(mention.leaf)
        if scope.kind != "funcdef" or mention.path in map(word, names.parameters(scope)):
            continue
        same = [one for one in names.mentions(*blocks.body_of(scope)) if names.root(one.path) == mention.path]
        others = [one for one in same if not any(contains(node, one.leaf) for node in dropped)]
        statement = blocks.statement_at(others[0].leaf) if len(others) == 1 and others[0].writes else None
        both = blocks.sides(statement) if statement is not None else None
        if both and both[0] is others[0].leaf and not calls(both[1]):
            draft_of(statement).cut(statement, "")  # with the comment that explains it


def _annotated(parameter: Node) -> Node:
    return parameter.parent if parameter.parent.kind == "tname" else parameter


def _rename(function: Node, callers: Sequence[Call]) -> None:
    old, new = name_of(function), new_name(function)
    if function.children[1].value == "__init__" or any(word(leaf) == new for leaf in walk(draft_of(function).tree)):
        raise refusal(function, f"`{old}` would take a dataset, and other code needs it as it is")
    draft_of(function).replace(function.children[1], new)
    for call in callers:
        draft, leaf = draft_of(call.chain), last_leaf(call.chain.children[call.position - 1])
        if leaf.value != old:
            raise refusal(call.chain, f"`{old}` goes by another name here, and other code needs it as it is")
        draft.replace(leaf, new)
        imported = [one for one in draft.editor.nodes("NAME") if one.value == old and not call.receiver]
        for one in imported:
            if any(above.kind == "import_from" for above in ancestors(one)):
                draft.replace(one, f"{old}, {new}")
