"""The doctor's findings as text for a terminal, and as JSON."""

from __future__ import annotations

import json
import signal
import textwrap

from tf1pipe.doctor.findings import LESSONS, SEVERITIES, Finding
from tf1pipe.doctor.supervise import Outcome
from tf1pipe.errors import counted


def as_json(outcome: Outcome) -> str:
    return json.dumps({"findings": [finding.as_json() for finding in outcome.findings]}, indent=2) + "\n"


def as_text(outcome: Outcome) -> str:
    gaps = [
        f"tf1pipe doctor: one check could not run on this graph ({gap}), so a fault may be missing. This is a bug."
        for gap in sorted(outcome.examiner.gaps)
    ]
    return "\n\n".join([*map(_finding, outcome.findings), *gaps, f"tf1pipe doctor: {summary(outcome)}"])


def summary(outcome: Outcome) -> str:
    severities = [finding.severity for finding in outcome.findings]
    tally = ", ".join(counted(severities.count(name), name) for name in SEVERITIES if name in severities)
    runs = counted(sum(step.runs for step in outcome.examiner.history.steps.values()), "run")
    ending = {
        "finished": f"The script finished after {runs}.",
        "failed": f"The script failed with exit status {outcome.status} after {runs}.",
        "crashed": f"The script was killed by {_signal_name(-outcome.status)} after {runs}.",
        "hung": f"The script was stuck after {runs}, and was stopped.",
        "limited": f"The script was stopped by --max-runs after {runs}.",
        "interrupted": f"The script was interrupted after {runs}.",
    }[outcome.ending]
    return f"{tally or 'no fault found in the input pipeline'}. {ending}"


def _signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")


def _finding(finding: Finding) -> str:
    lines = [f"{finding.site}: {finding.severity}: {finding.code}"]
    if finding.site and finding.site.source:
        lines.append(f"    | {finding.site.source}")
    for paragraph in finding.message.splitlines():
        lines += _wrap(paragraph)
    for index, line in enumerate(finding.fix.splitlines()):
        is_prose = index == 0 or (line[:1].isupper() and " " in line and "(" not in line.split()[0])
        lines += _wrap("Fix: " * (index == 0) + line) if is_prose else [f"      {line}"]
    lines.append(f"  Learn more: tf1pipe lesson {LESSONS[finding.code]}")
    return "\n".join(lines)


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(
        text, 110, initial_indent="  ", subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
