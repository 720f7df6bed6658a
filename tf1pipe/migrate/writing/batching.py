"""A batcher becomes ``shuffle``, ``batch`` and ``prefetch``, and an iterator gives its tensors."""

from __future__ import annotations

from typing import NamedTuple

from tf1pipe.migrate.writing import blocks, names, queue_calls, values
from tf1pipe.migrate.writing.captures import require_constant
from tf1pipe.migrate.writing.drafts import operand, quote, refusal, tensorflow
from tf1pipe.migrate.writing.project import Project
from tf1pipe.migrate.writing.streams import Step, keyword, step_if
from tf1pipe.rewrite.syntax import Call
from tf1pipe.rewrite.tree import Node, word

PREFETCH = Step("prefetch(1)")


class Element(NamedTuple):
    """A batcher's tensors, as a mapped function returns them."""

    text: str
    kind: str  # "tuple", "dict" or "tensor". The batcher itself gives the tensor of a list that has only one.
    is_bare: bool = False  # it is a tuple that has no brackets


def element_of(project: Project, batcher: Call) -> Element:
    subject = queue_calls.subject(batcher)
    listed = [_as_tensor(project, one) for one in values.elements(subject)]
    if listed and not any(one.startswith("*") for one in listed):
        return Element(", ".join(listed), "tuple" if len(listed) > 1 else "tensor", is_bare=len(listed) > 1)
    if batcher.name.endswith("_join"):
        seen = [one.first for one in project.seen(batcher, "tensors_list")]
    else:
        seen = project.seen(batcher, "tensors")
    kinds = {"tensor" if (one.kind, one.length) == ("list", 1) else one.kind for one in seen}
    if kinds == {"dict"} or (not kinds and values.is_dict(values.sources(project, [subject]))):
        return Element(quote(subject), "dict")
    if kinds == {"tensor"}:
        return Element(f"{operand(subject)}[0]", "tensor")
    if kinds == {"list"} or (not kinds and is_unpacked(batcher)):
        return Element(f"tuple({quote(subject)})", "tuple")
    raise refusal(subject, "the source does not show whether these tensors are a list or a dict; write them out")


def is_unpacked(batcher: Call) -> bool:
    both = blocks.sides(blocks.statement_at(batcher.chain))
    return both is not None and both[1] is batcher.chain and not batcher.after and bool(values.elements(both[0]))


def threads_of(batcher: Call) -> Node | None:
    threads = queue_calls.arguments(batcher).get("num_threads")
    return None if word(threads) == "1" else threads


def batch_steps(project: Project, batcher: Call, element: Element, variable: str) -> list[Step]:
    given, tf = queue_calls.arguments(batcher), tensorflow(batcher.chain)
    if "shared_name" in given:
        raise refusal(batcher.chain, "the queue has a `shared_name`, and a dataset is not shared between sessions")
    require_constant(project, names.mentions(given["batch_size"]))
    size = quote(given["batch_size"])
    steps = step_if(given.get("enqueue_many"), f"apply({tf}.data.experimental.unbatch())")
    if "shapes" in given:
        steps.append(_shaping(given["shapes"], element))
    if "min_after_dequeue" in given:  # the queue keeps that many back after it has given a batch
        buffer = f"{operand(given['min_after_dequeue'])} + {operand(given['batch_size'])}"
        steps.append(Step(f"shuffle({buffer}{keyword('seed', given.get('seed'))})"))
    drops = _dropping(given.get("allow_smaller_final_batch"))
    padded = step_if(given.get("dynamic_pad"), f"padded_batch({size}, {tf}.data.get_output_shapes({variable}){drops})")
    if padded and padded[0].condition:
        padded.append(Step(f"batch({size}{drops})", f"not {operand(given['dynamic_pad'])}"))
    return [*steps, *(padded or [Step(f"batch({size}{drops})")]), PREFETCH]


def iterator_lines(at: Node, iterator: str, dataset: str, uses_table: bool) -> list[str]:
    tf = tensorflow(at)
    if not uses_table:
        return [f"{iterator} = {tf}.data.make_one_shot_iterator({dataset})"]
    return [
        "# A one-shot iterator cannot use a lookup table, so this one is initialised with the tables.",
        f"{iterator} = {tf}.data.make_initializable_iterator({dataset})",
        f"{tf}.add_to_collection({tf}.GraphKeys.TABLE_INITIALIZERS, {iterator}.initializer)",
    ]


def _as_tensor(project: Project, item: Node) -> str:
    """A batcher stacks a list, of which a dataset would make a tuple."""
    is_list = values.is_sequence(values.sources(project, [item]))
    return f"{tensorflow(item)}.convert_to_tensor({quote(item)})" if is_list else quote(item)


def _shaping(shapes: Node, element: Element) -> Step:
    tf = tensorflow(shapes)
    if element.kind == "dict":
        raise refusal(shapes, "`shapes` goes by position, and the tensors are a dict; call `set_shape` on each instead")
    if element.kind == "tensor":
        return Step(f"map(lambda tensor: {tf}.ensure_shape(tensor, {operand(shapes)}[0]))")
    return Step(f"map(lambda *tensors: tuple({tf}.ensure_shape(*pair) for pair in zip(tensors, {quote(shapes)})))")


def _dropping(allows_smaller: Node | None) -> str:
    if word(allows_smaller) == "True":
        return ""
    is_plain = allows_smaller is None or word(allows_smaller) == "False"
    return ", drop_remainder=True" if is_plain else f", drop_remainder=not {operand(allows_smaller)}"
