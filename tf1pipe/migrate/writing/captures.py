"""What a dataset's lines may not make, and what they may not use from outside."""

from __future__ import annotations

import re
from typing import Iterable, Sequence

from tf1pipe.migrate.writing import names, values
from tf1pipe.migrate.writing.drafts import refusal
from tf1pipe.migrate.writing.project import Project
from tf1pipe.migrate.writing.queue_calls import is_stage
from tf1pipe.rewrite.syntax import Call, text
from tf1pipe.rewrite.tree import Node

_VARIABLES = ("Variable", "get_variable", "get_or_create_global_step", "get_global_step", "match_filenames_once")
_PLACEHOLDERS = ("placeholder", "placeholder_with_default", "sparse_placeholder")
_TABLE = re.compile(r"\w*(Hash|Vocabulary)Table\w*|\w*table_from_\w+")
_RANDOM = re.compile(r"(^|\.)(random[._](?!set_|seed)|truncated_normal$|multinomial$)")
_SUMMARY = re.compile(r"(^|\.)(summary\.\w+|(image|scalar|histogram|audio)_summary|add_to_collections?)$")


def require_constant(project: Project, mentions: Iterable[names.Mention], excused: Sequence[str] = ()) -> None:
    """A dataset takes the value of a tensor from outside once, when its iterator starts."""
    for mention in mentions:
        for call in values.calls_behind(project, mention.path, mention.leaf):
            kind = _changing_kind(call)
            if kind and call.name not in excused:
                raise refusal(
                    mention.leaf, f"`{mention.path}` depends on {kind} (`{call.name}`), which a dataset cannot follow"
                )


def require_mappable(project: Project, nodes: Sequence[Node]) -> None:
    for call in project.reachable(nodes):
        if values.is_tensorflow(call) and _SUMMARY.search(_dotted(call)):
            raise refusal(
                call.chain,
                f"`{_dotted(call)}` is among the lines that run for each record, and would be lost inside a map. "
                "Move it below the batch",
            )
        if _makes_state(call):
            raise refusal(
                call.chain,
                f"`{call.name}` is among the lines that run for each record, and cannot be made inside a map. "
                "Make it above the read",
            )


def must_stay(project: Project, statement: Node) -> bool:
    """Whether a statement makes something that belongs to the graph itself."""
    return any(_makes_state(call) or is_stage(call) for call in project.reachable([statement]))


def draws_in_step(project: Project, nodes: Sequence[Node]) -> bool:
    """Whether the results may depend on the order in which records are worked on."""
    return any(call.argument("seed") is not None or "py_func" in call.name for call in project.reachable(nodes))


def _makes_state(call: Call) -> bool:
    is_state = call.name in (*_VARIABLES, *_PLACEHOLDERS) and values.is_tensorflow(call)
    return is_state or bool(_TABLE.fullmatch(call.name))


def _changing_kind(call: Call) -> str:
    if not values.is_tensorflow(call):
        return ""
    if call.name in _VARIABLES:
        return "a variable"
    if call.name in _PLACEHOLDERS:
        return "a placeholder"
    return "a random draw outside the record's own lines" if _RANDOM.search(_dotted(call)) else ""


def _dotted(call: Call) -> str:
    return text(*call.chain.children[: call.position])
