"""The steps of a migration, in their order: find the pipelines, write their ports, and prove each."""

from __future__ import annotations

import itertools
from typing import Callable, NamedTuple, Sequence

from tf1pipe.doctor import report
from tf1pipe.doctor.supervise import Ending
from tf1pipe.errors import gist
from tf1pipe.migrate.messages import Expected, Found, Job, Limits, NotRead, Phase, Read
from tf1pipe.migrate.pipelines import Pipeline, Refusal, Written
from tf1pipe.migrate.proving import uses, verdict
from tf1pipe.migrate.proving.evidence import Evidence, Terms, Unproved
from tf1pipe.migrate.runs import Run, Runner
from tf1pipe.observe.events import Site
from tf1pipe.rewrite.patches import Patch

Write = Callable[[Sequence[Pipeline]], Written]


class Proof(NamedTuple):
    pipeline: Pipeline
    old: Evidence
    new: Evidence
    terms: Terms


class Migrated(NamedTuple):
    patch: Patch
    proofs: list[Proof]
    notes: tuple[str, ...]


class Interrupted(Exception):
    def __init__(self, signal: int) -> None:
        super().__init__(signal)
        self.signal = signal


class NotMigrated(Exception):
    """``reason`` has no full stop. ``liftable`` are the pipelines concerned that ``to_dataset`` would take."""

    def __init__(self, site: Site | None, reason: str, liftable: Sequence[Found] = ()) -> None:
        super().__init__(site, reason)
        self.site = site
        self.reason = reason
        self.liftable = liftable


class Migration:
    """``announce`` is given a phrase before each further run of the script."""

    def __init__(self, runner: Runner, limits: Limits, announce: Callable[[str], None]) -> None:
        self._runner = runner
        self._limits = limits
        self._announce = announce
        self.first = self._run(Job(Phase.FINDING, limits), {})

    def port(self, write: Write) -> Migrated:
        """For a script with pipelines and no errors."""
        found = self.first.found
        self._check_portable()
        try:
            written = write([one.pipeline for one in found])
        except Refusal as refusal:
            concerned = [one for one in found if _passes_through(one, refusal.site)]
            raise NotMigrated(refusal.site, refusal.reason, concerned or found) from None
        patch = Patch().extended(written.contents)
        old_runs = self._read_old(written)
        new = self._run_patched(written, old_runs)
        proofs = [self._prove(one, old_runs[one.number], new) for one in found]
        return Migrated(patch, proofs, written.notes)

    def _run(self, job: Job, contents: dict[str, bytes]) -> Run:
        run = self._runner.run(job, contents)
        if run.outcome.ending is Ending.INTERRUPTED:
            raise Interrupted(run.outcome.status)
        return run

    def _check_portable(self) -> None:
        for one in self.first.found:
            if one.obstacle:
                raise NotMigrated(one.obstacle.site or _site(one), one.obstacle.reason.rstrip("."))
        for one, other in itertools.combinations(self.first.found, 2):
            if one.stage_numbers & other.stage_numbers:
                raise NotMigrated(
                    _site(other),
                    f"this competes with {_site(one)} for the records of one queue, so each gets only some, and chance "
                    "decides which. Give each a producer of its own, or take the records once",
                )
        for one in self.first.found:
            if one.number in self.first.not_read:
                raise _unprovable(one, self.first.not_read[one.number])

    def _read_old(self, written: Written) -> dict[int, Run]:
        """The run that has read each pipeline."""
        found = self.first.found
        marked = tuple(one.number for one, port in zip(found, written.ports) if port.is_marked)
        runs = {one.number: self.first for one in found}
        if marked:
            self._announce("running the script again, to read the old input as far as its port goes")
            run = self._run(Job(Phase.MARKED, self._limits, self.first.takes, marked), written.marked)
            runs.update(dict.fromkeys(marked, run))
        for one in found:
            run = runs[one.number]
            if one.number not in run.read:
                ending = f"it could not be read before the script ended. {_ending(run)}"
                raise _unprovable(one, run.not_read.get(one.number, NotRead(one.number, ending)))
        return runs

    def _run_patched(self, written: Written, old_runs: dict[int, Run]) -> Run:
        iterators = tuple(
            Expected(one.number, port.site, old_runs[one.number].read[one.number].terms)
            for one, port in zip(self.first.found, written.ports)
        )
        self._announce("running the script with the patch, which stays in memory")
        new = self._run(Job(Phase.PATCHED, self._limits, self.first.takes, iterators=iterators), written.contents)
        fault = _fault_of(new, self.first)
        if fault:
            unread = [one for one in self.first.found if one.number not in new.read]
            raise NotMigrated(_site((unread or self.first.found)[0]), f"the proof failed: {fault}", self.first.found)
        return new

    def _prove(self, found: Found, old_run: Run, new_run: Run) -> Proof:
        if found.number in new_run.not_read:
            raise _unproved(found, new_run.not_read[found.number].reason)
        if found.number not in new_run.read:
            raise _unproved(found, f"the patched script never builds its iterator. {_ending(new_run)}")
        old, new = old_run.read[found.number], new_run.read[found.number]
        try:
            _compare(old, new, old_run, new_run)
        except Unproved as difference:
            raise _unproved(found, str(difference)) from None
        return Proof(found.pipeline, old.evidence, new.evidence, old.terms)


def _compare(old: Read, new: Read, old_run: Run, new_run: Run) -> None:
    before, after = old.evidence.columns, new.evidence.columns
    verdict.check(old.evidence, new.evidence, old.terms)
    uses.check_uses(before, after, old_run.uses[old.graph], new_run.uses[new.graph])
    if old_run.has_taken_from(old) and not new_run.has_taken_from(new):
        raise Unproved("the patched script takes no batch from the new input")


def _fault_of(new: Run, old: Run) -> str | None:
    """In what way the patched script, as a whole, does worse than the old one."""
    errors, fatal, old_fatal = new.errors, new.history.fatal, old.history.fatal
    if fatal and (old_fatal is None or fatal.error != old_fatal.error):
        return f"the patched script fails with {fatal.error}: {gist(fatal.text).rstrip('.')}"
    if errors:
        return f"the patched script has the doctor's error {errors[0].code}. {errors[0].message.rstrip('.')}"
    if new.found:
        return "the patched script still reads from a queue"
    ending = new.outcome.ending
    ends_early = ending is Ending.FINISHED and old.outcome.ending is not Ending.FINISHED
    crashes_at_exit = ending is Ending.CRASHED and new.history.exited
    if ending is old.outcome.ending or ends_early or crashes_at_exit:
        return None
    return f"the patched script does not end as the old one does. {_ending(new)}"


def _ending(run: Run) -> str:
    return report.ending_of(run.outcome).replace(" by --max-runs", "").rstrip(".")


def _site(found: Found) -> Site:
    return found.pipeline.stages[-1].site


def _passes_through(found: Found, site: Site) -> bool:
    return any(site in stage.stack for stage in found.pipeline.stages)


def _unproved(found: Found, reason: str) -> NotMigrated:
    return NotMigrated(_site(found), f"the proof failed: {reason}", [found])


def _unprovable(found: Found, old: NotRead) -> NotMigrated:
    """A dataset would fail on the records that the old input fails on."""
    return NotMigrated(_site(found), f"no port can be proved: {old.reason}", [] if old.is_unreadable else [found])
