"""Port all pipelines in one go, and start again whenever the code had to be simplified or a caller left out."""

from __future__ import annotations

import os
from typing import Mapping, Sequence

from tf1pipe.migrate.pipelines import MARK, Pipeline, Port, Refusal, Stage, Written
from tf1pipe.migrate.writing import blocks, functions, names, queue_calls, simplifying, taps
from tf1pipe.migrate.writing.drafts import Draft, Version, draft_of, quote, refusal
from tf1pipe.migrate.writing.endings import Ending, Endings
from tf1pipe.migrate.writing.flow import Flow
from tf1pipe.migrate.writing.handles import Handles, reader_of
from tf1pipe.migrate.writing.porter import Porter
from tf1pipe.migrate.writing.producers import producer_lines
from tf1pipe.migrate.writing.project import CallerLeftBehind, Project, is_at, name_of
from tf1pipe.migrate.writing.streams import Mark
from tf1pipe.observe.events import Site
from tf1pipe.rewrite.syntax import Call
from tf1pipe.rewrite.tree import Node


def write(pipelines: Sequence[Pipeline]) -> Written:
    """Raises ``Refusal``. The files are read through the overlay, and never changed."""
    stages = [stage for pipeline in pipelines for stage in pipeline.stages]
    for pipeline in pipelines:
        _require_known_stages(pipeline)
    simplified: dict[str, Version] = {}
    left: dict[Site, Refusal] = {}
    is_old_code = True
    while True:
        project = Project(stages, simplified, left)
        try:
            return _Attempt(project, pipelines, is_old_code).written(left)
        except simplifying.Simplified as step:
            simplified.update(step.versions)
            is_old_code = is_old_code and step.keeps_behaviour
        except CallerLeftBehind as caller:
            if caller.site in left:
                raise caller.cause from None
            left[caller.site] = caller.cause


def _require_known_stages(pipeline: Pipeline) -> None:
    for stage in pipeline.stages:
        if stage.kind.startswith("maybe_"):
            raise Refusal(stage.site, f"the rewriter has no port for the `keep_input` of `{stage.kind}`")
    batchers = [stage for stage in pipeline.stages if stage.kind in queue_calls.BATCHERS]
    if batchers and batchers[0] is not pipeline.stages[-1]:
        raise Refusal(batchers[0].site, "these batches go into another queue, and the rewriter ports only one batcher")


class _Attempt:
    """``is_old_code`` says that the project's simplified files still do just what the user's do."""

    def __init__(self, project: Project, pipelines: Sequence[Pipeline], is_old_code: bool) -> None:
        self._project = project
        self._pipelines = pipelines
        self._is_old_code = is_old_code
        self._endings = Endings(project, any(pipeline.uses_table for pipeline in pipelines))
        self._notes: list[str] = []

    def written(self, left: Mapping[Site, Refusal]) -> Written:
        self._port()
        self._notes += [f"The call at {_shown(site)} keeps its queue: {cause.reason}." for site, cause in left.items()]
        contents, sites = {}, {}
        for draft in (one for one in self._project.drafts.values() if one.is_edited):
            contents[draft.path], lines = draft.finish()
            sites.update({number: Site(draft.path, line) for number, line in lines.items()})
            _require_python(draft, contents[draft.path], self._pipelines[0].stages[-1])
        numbers = [self._ending_of(pipeline) for pipeline in self._pipelines]
        marks = [self._endings.all[number].mark for number in numbers]
        ports = tuple(Port(sites[number], mark is not None) for number, mark in zip(numbers, marks))
        return Written(contents, ports, self._marked([mark for mark in marks if mark is not None]), tuple(self._notes))

    def _port(self) -> None:
        project = self._project
        reached = _distinct([project.call_of(stage) for pipeline in self._pipelines for stage in pipeline.stages])
        for call in (one for one in reached if one.name.endswith("_join")):
            simplifying.unroll(project, call)
        handles, porter = Handles(project), Porter(project, self._endings)
        for tap in self._taps(reached):
            if tap.name == queue_calls.SLICER:
                porter.add(tap, None)
            else:
                handles.follow_back(_queue_of(project, tap))
        handles.rename()
        for producer in handles.producers.values():
            target = simplifying.target_of(producer, "source_queue")
            if not names.path_of(target):
                raise refusal(target, "the queue is kept in a list or a dict; give it a variable")
            draft_of(target).rewrite(blocks.statement_at(target), producer_lines(project, producer, quote(target)))
        for call, via in handles.consumers:
            porter.add(call, via)
        porter.run()
        for pipeline in (one for one in self._pipelines if len(one.stages) == 1):
            batcher = project.call_of(pipeline.stages[0])
            if queue_calls.is_batcher(batcher) and not self._endings_at(batcher):
                self._endings.at_lone_batcher(batcher)
        taps.remove_readers(project, [call for call, _ in handles.consumers if call.name in queue_calls.READS])
        functions.remove_unused(self._endings.dropped)
        changed = list({**handles.functions, **porter.functions}.values())
        kept = functions.keep_old_versions(project, changed, _distinct([*handles.calls, *porter.calls]))
        self._note(changed, kept, _distinct([*handles.calls, *porter.calls]))

    def _taps(self, reached: list[Call]) -> list[Call]:
        """The run's, and those in other branches that lead to the same batchers."""
        kinds = (*queue_calls.READS, *queue_calls.DEQUEUES, queue_calls.SLICER)
        batchers = [call for call in reached if call.name in queue_calls.BATCHERS]
        found = [call for call in reached if call.name in kinds]
        for batcher in batchers:
            scope = blocks.owner_of(batcher.chain)
            for call in self._project.reachable([scope]):
                is_tap = call.name == queue_calls.SLICER or reader_of(self._project, call)
                if is_tap and any(one.brackets is batcher.brackets for one in Flow(self._project).batchers_from(call)):
                    found.append(call)
        return _distinct(found)

    def _note(self, changed: list[Node], kept: list[Node], ported: list[Call]) -> None:
        for function in changed:
            name = name_of(function)
            if any(function is one for one in kept):
                self._notes.append(
                    f"Other code needs `{name}` as it is, so `{functions.new_name(function)}` is its port."
                )
            else:
                self._notes.append(f"`{name}` now takes or returns a dataset. Callers outside this folder must follow.")
        unproved = [call.chain for call in ported if not self._project.is_reached(call)]
        unproved += [one.calls[0].chain for one in self._endings.all if not self._project.is_reached(one.calls[0])]
        sites = sorted({draft_of(node).site(node) for node in unproved})
        if sites:
            listed = ", ".join(map(_shown, sites))
            self._notes.append(f"Ported with the rest, but not proved, because this run did not get there: {listed}.")

    def _endings_at(self, call: Call) -> list[int]:
        return [at for at, ending in enumerate(self._endings.all) if ending.calls[0].brackets is call.brackets]

    def _ending_of(self, pipeline: Pipeline) -> int:
        last = pipeline.stages[-1]
        numbers = self._endings_at(self._project.call_of(last))
        numbers = [number for number in numbers if _is_on_the_way(self._endings.all[number], last)]
        if not numbers:
            raise Refusal(last.site, "the source does not show the way that the records take to here, or from here on")
        if len(numbers) > 1:
            raise Refusal(last.site, "the record has no batcher, and the source does not show which branch uses it")
        return numbers[0]

    def _marked(self, marks: list[Mark]) -> dict[str, bytes]:
        if marks and not self._is_old_code:
            raise refusal(marks[0].statement, "an input without a batcher cannot be proved beside one that has a join")
        drafts: dict[str, Draft] = {}
        for mark in marks:
            edited = draft_of(mark.statement)
            draft = drafts.setdefault(edited.path, Draft(edited.path, edited.version))
            line = f"{MARK}(({mark.value}))"
            if mark.statement.kind == "funcdef":  # whose parameters are meant
                draft.add_before(blocks.body_of(mark.statement)[0], [line])
            else:
                draft.add_after(mark.statement, [line])
        return {path: draft.finish()[0] for path, draft in drafts.items()}


def _queue_of(project: Project, tap: Call) -> list[Node]:
    if tap.name in queue_calls.DEQUEUES:
        return tap.receiver
    if not reader_of(project, tap):
        raise refusal(tap.chain, "the source does not show which reader this is")
    return [queue_calls.subject(tap)]


def _is_on_the_way(ending: Ending, stage: Stage) -> bool:
    return all(any(is_at(call, site) for site in stage.stack) for call in ending.calls)


def _distinct(found: Sequence[Call]) -> list[Call]:
    return list({id(call.brackets): call for call in found}.values())


def _shown(site: Site) -> str:
    return f"{os.path.relpath(site.file)}:{site.line}"


def _require_python(draft: Draft, data: bytes, stage: Stage) -> None:
    try:
        Draft(draft.path, Version(data))
    except SyntaxError as error:
        raise Refusal(
            stage.site, f"the rewriter cannot follow this code's layout ({error.msg} in its result)"
        ) from None
