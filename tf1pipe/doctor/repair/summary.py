"""Tell what a patch repairs and what it leaves, as text and as JSON."""

from __future__ import annotations

import json
import os

from tf1pipe.doctor import report
from tf1pipe.doctor.repair.rounds import Rounds
from tf1pipe.doctor.supervise import Outcome
from tf1pipe.errors import counted, printable
from tf1pipe.revive import overlay


def as_text(rounds: Rounds, path: str) -> str:
    left = [
        f"  {finding.code} at {finding.site}: {rounds.reasons[index]}."
        for index, finding in enumerate(rounds.outcome.findings)
    ]
    if not rounds.repaired:
        stale = f" {printable(path)} is from before, and is left as it was." if os.path.exists(path) else ""
        opening = (
            f"tf1pipe doctor: no patch was written, as {'nothing could be' if left else 'there is no finding to be'}"
        )
        return "\n".join([f"{opening} repaired.{stale}", *left])
    with overlay.applied(rounds.patch.contents):
        paragraphs = ["With the patch applied, and by its line numbers:", report.as_text(rounds.outcome)]
    if left:
        paragraphs.append("\n".join(["Left for you:", *left]))
    lines = [f"{printable(path)} repairs {counted(len(rounds.repaired), 'fault')}, each confirmed by a run:"]
    lines += [f"  {finding.code}: {summary.splitlines()[0]}" for finding, summary in rounds.repaired]
    lines.append(f"Your files are unchanged. To apply it: {printable(rounds.patch.command(path))}")
    return "\n\n".join([*paragraphs, "\n".join(lines)])


def as_json(first: Outcome, rounds: Rounds, path: str) -> str:
    """The report on the script as it is, with a key for the patch."""
    patch = {
        "file": os.path.abspath(path) if rounds.repaired else None,
        "folder": rounds.patch.folder() if rounds.repaired else None,
        "repaired": [finding.code for finding, _ in rounds.repaired],
        "left": [
            {**finding.as_json(), "reason": rounds.reasons[index]}
            for index, finding in enumerate(rounds.outcome.findings)
        ],
    }
    return json.dumps({**json.loads(report.as_json(first)), "patch": patch}, indent=2) + "\n"
