"""An input producer becomes ``from_tensor_slices``, ``shuffle`` and ``repeat``."""

from __future__ import annotations

from tf1pipe.migrate.pipelines import Given
from tf1pipe.migrate.writing import blocks, names, queue_calls, values
from tf1pipe.migrate.writing.captures import require_constant
from tf1pipe.migrate.writing.drafts import draft_of, fresh_name, quote, refusal, tensorflow
from tf1pipe.migrate.writing.project import Project
from tf1pipe.migrate.writing.streams import Step, as_tuple, keyword, lines_for, step_if
from tf1pipe.rewrite.syntax import Call, calls, end, start
from tf1pipe.rewrite.tree import Node, word


def producer_lines(project: Project, call: Call, variable: str) -> list[str]:
    given, subject = queue_calls.arguments(call), queue_calls.subject(call)
    if "shared_name" in given:
        raise refusal(call.chain, "the queue has a `shared_name`, and a dataset is not shared between sessions")
    _match_without_a_variable(project, subject)
    require_constant(project, names.mentions(*given.values()), excused=("match_filenames_once",))
    source = _Source(project, call, is_counted=bool(step_if(given.get("shuffle"), "", default=True)))
    if call.name == "range_input_producer":
        items, count = source.numbers(subject)
    elif call.name == queue_calls.SLICER:
        items, count = source.columns(subject)
    else:
        items, count = source.rows(subject, _kinds(project.seen(call, _first_parameter(call))))
    shuffle = step_if(given.get("shuffle"), f"shuffle({count}{keyword('seed', given.get('seed'))})", default=True)
    steps = [] if count == "1" else shuffle
    if word(given.get("num_epochs")) != "1":
        steps.append(Step(f"repeat({quote(given['num_epochs']) if 'num_epochs' in given else ''})"))
    dataset = f"{tensorflow(call.chain)}.data.Dataset.from_tensor_slices({items})"
    return [*source.lines, *lines_for(variable, dataset, steps)]


class _Source:
    """Gives the text of a producer's items and that of their number. ``lines`` name what both have to mention."""

    def __init__(self, project: Project, call: Call, is_counted: bool) -> None:
        self.lines: list[str] = []
        self._project = project
        self._call = call
        self._is_counted = is_counted
        self._tf = tensorflow(call.chain)

    def numbers(self, limit: Node) -> tuple[str, str]:
        """``Dataset.range`` would give int64."""
        seen = self._project.seen(self._call, "limit")
        name = self._named(limit, "limit")
        is_number = bool(seen) and all(isinstance(one, int) for one in seen)
        return f"{self._tf}.range({name})", name if is_number else f"{self._tf}.cast({name}, {self._tf}.int64)"

    def columns(self, listed: Node) -> tuple[str, str]:
        kinds = _kinds([one.first for one in self._project.seen(self._call, "tensor_list")])
        columns = values.elements(listed)
        if not columns:
            name = self._named(listed, "columns")
            return f"tuple({name})", self._count(f"{name}[0]", kinds)
        first, count = self.rows(columns[0], kinds, "items")
        return as_tuple([first, *(self._as_list(one, quote(one)) for one in columns[1:])]), count

    def rows(self, items: Node, kinds: set[str], wanted: str = "filenames") -> tuple[str, str]:
        if values.elements(items) and "*" not in quote(items):
            return self._as_list(items, quote(items)), str(len(values.elements(items)))
        name = self._named(items, "items" if self._call.name == "input_producer" else wanted)
        has_len = values.has_len(values.sources(self._project, [items]))
        return self._as_list(items, name), self._count(name, {"list"} if has_len else kinds)

    def _count(self, items: str, kinds: set[str]) -> str:
        if kinds and kinds <= {"list", "array"}:
            return f"len({items})"
        return f"{self._tf}.shape({items}, out_type={self._tf}.int64)[0]"

    def _as_list(self, node: Node, written: str) -> str:
        """A dataset takes a tuple for several columns."""
        return f"list({written})" if values.is_tuple(values.sources(self._project, [node])) else written

    def _named(self, node: Node, wanted: str) -> str:
        if not self._is_counted or names.path_of(node) or not node.children:
            return quote(node)
        name = fresh_name(node, wanted)
        self.lines.append(f"{name} = {quote(node)}")
        return name


def _first_parameter(call: Call) -> str:
    return queue_calls.PRODUCERS[call.name].split()[0]


def _kinds(seen: list[object]) -> set[str]:
    return {one.kind if isinstance(one, Given) else "other" for one in seen}


def _match_without_a_variable(project: Project, subject: Node) -> None:
    """``match_filenames_once`` keeps its names in a variable, which a one-shot iterator cannot read."""
    behind = [call for one in names.mentions(subject) for call in values.calls_behind(project, one.path, one.leaf)]
    for call in (*calls(subject), *behind):
        if call.name == "match_filenames_once" and blocks.runs_once(call.chain):
            function = f"{tensorflow(call.chain)}.io.matching_files"
            draft_of(call.chain).replace_span(start(call.chain), end(call.chain.children[call.position - 1]), function)
