"""A finding, the stable codes, and the lesson that explains each."""

from __future__ import annotations

import linecache
import os
from typing import Any, NamedTuple

from tf1pipe.errors import printable

LESSONS = {
    "runners-not-started": "queues",
    "locals-not-initialized": "epochs",
    "iterator-not-initialized": "iterators",
    "split-fetch": "one-run",
    "split-queues": "one-run",
    "missing-file": "coordinator",
    "empty-input": "queues",
    "corrupt-file": "tfrecord",
    "wrong-compression": "tfrecord",
    "spec-mismatch": "tfrecord",
    "wrong-decoder": "pixels",
    "size-mismatch": "pixels",
    "planar-reshape": "cifar",
    "runner-error": "coordinator",
    "tail-dropped": "batching",
    "records-repeated": "epochs",
    "threads-not-joined": "coordinator",
    "writer-not-closed": "tfrecord",
    "eager-mode": "tensors",
    "stalled": "queues",
}
SEVERITIES = ("error", "warning", "note")


class Site(NamedTuple):
    """A line of the user's code."""

    file: str
    line: int

    @classmethod
    def of(cls, pair: Any) -> Site | None:
        return cls(*pair) if pair else None

    @property
    def source(self) -> str:
        return printable(linecache.getline(self.file, self.line).strip())

    def __str__(self) -> str:
        relative = os.path.relpath(self.file)
        return f"{printable(self.file if relative.startswith('..') else relative)}:{self.line}"


class Finding(NamedTuple):
    code: str
    site: Site | None
    message: str
    fix: str
    severity: str = "error"
    # The operations at fault, as (graph number, name), so that their symptoms are not reported as well.
    subjects: frozenset[tuple[int, str]] = frozenset()
    steps: frozenset[int] = frozenset()  # the runs that show it, for the trace
    starves: bool = False  # no record can ever come, however busy the readers look

    def as_json(self) -> dict[str, Any]:
        file, line = self.site or (None, None)
        fields = {"code": self.code, "severity": self.severity, "file": file, "line": line}
        return {**fields, "message": self.message, "fix": self.fix, "lesson": LESSONS[self.code]}


def at(site: Site | None) -> str:
    """`` (train.py:12)``, or nothing for an unknown line."""
    return f" ({site})" if site else ""


def quoted(text: str) -> str:
    return f"'{printable(text)}'"
