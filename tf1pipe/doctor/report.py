"""The doctor's findings as text for a terminal, and as JSON."""

from __future__ import annotations

import json
import re
import signal
import textwrap

from tf1pipe.doctor.ending import cause_of_failure, what_was_observed
from tf1pipe.doctor.findings import SEVERITIES, Finding
from tf1pipe.doctor.statements import text_at
from tf1pipe.doctor.supervise import Ending, Outcome
from tf1pipe.errors import counted, printable
from tf1pipe.observe.events import Site

_MOST_QUOTED_LINES = 6


def as_json(outcome: Outcome) -> str:
    report: dict[str, object] = {"findings": [finding.as_json() for finding in outcome.findings]}
    blind_spots = outcome.examiner.history.blind_spots
    if blind_spots:
        report["blind_spots"] = [str(spot) for spot in blind_spots]
    return json.dumps(report, indent=2) + "\n"


def as_text(outcome: Outcome) -> str:
    paragraphs = [finding_as_text(finding) for finding in outcome.findings]
    paragraphs += [f"tf1pipe doctor: {spot}" for spot in outcome.examiner.history.blind_spots]
    paragraphs += [
        f"tf1pipe doctor: one check could not run on this graph ({gap}), so a fault may be missing. This is a bug."
        for gap in sorted(outcome.examiner.gaps)
    ]
    return "\n\n".join([*paragraphs, f"tf1pipe doctor: {summary(outcome)}"])


def summary(outcome: Outcome) -> str:
    if _is_unexplained(outcome) and not outcome.findings:
        return ending_of(outcome)
    return f"{_verdict(outcome)}. {ending_of(outcome)}"


def ending_of(outcome: Outcome) -> str:
    runs = counted(sum(step.runs for step in outcome.examiner.history.steps.values()), "run")
    ending = {
        Ending.FINISHED: f"The script finished after {runs}.",
        Ending.FAILED: f"The script failed with exit status {outcome.status} after {runs}.",
        Ending.CRASHED: f"The script was killed by {_signal_name(-outcome.status)} after {runs}.",
        Ending.HUNG: f"The script was stuck after {runs}, and was stopped.",
        Ending.LIMITED: f"The script was stopped by --max-runs after {runs}.",
        Ending.INTERRUPTED: f"The script was interrupted after {runs}.",
    }[outcome.ending]
    if not _is_unexplained(outcome):
        return ending
    history = outcome.examiner.history
    return f"{ending} {cause_of_failure(history)} {what_was_observed(history)}"


def _is_unexplained(outcome: Outcome) -> bool:
    has_failed = outcome.ending in (Ending.FAILED, Ending.CRASHED)
    return has_failed and not any(finding.severity == "error" for finding in outcome.findings)


def _verdict(outcome: Outcome) -> str:
    severities = [finding.severity for finding in outcome.findings]
    if severities:
        return ", ".join(counted(severities.count(name), name) for name in SEVERITIES if name in severities)
    if outcome.examiner.history.blind_spots:
        return "no fault found in what could be seen"
    return "no fault found in the input pipeline"


def _signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")


def finding_as_text(finding: Finding) -> str:
    lines = [f"{finding.site}: {finding.severity}: {finding.code}"]
    lines += quoted(finding.site)
    for paragraph in finding.message.splitlines():
        lines += wrapped(paragraph)
    first, *rest = finding.fix.splitlines()
    lines += wrapped(f"Fix: {first}")
    for line in rest:
        lines += wrapped(line) if _is_prose(line) else [f"      {line}"]
    lines.append(f"  Learn more: tf1pipe lesson {finding.lesson}")
    return "\n".join(lines)


def quoted(site: Site | None) -> list[str]:
    """The user's statement, or only the site's own line of a long one."""
    if site is None:
        return []
    statement = text_at(site).expandtabs(4).splitlines()
    if len(statement) > _MOST_QUOTED_LINES:
        statement = [site.source]
    return [f"    | {printable(line)}" for line in statement]


def _is_prose(line: str) -> bool:
    assigns = re.match(r"[\w.]+(, [\w.]+)* [+]?= ", line)
    return not assigns and line[:1].isupper() and " " in line and "(" not in line.split()[0]


def wrapped(text: str, indent: str = "  ") -> list[str]:
    return textwrap.wrap(
        text, 110, initial_indent=indent, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
