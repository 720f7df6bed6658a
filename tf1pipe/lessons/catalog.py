"""The lessons in order, and how a script divides into steps.

A script is in the "percent" format that editors know: ``# %% Heading`` starts a step, the comment lines right below
it are prose, and the rest is code. The terminal, the exported script and the notebook all come from that one text.
"""

from __future__ import annotations

import ast
import difflib
import itertools
import re
from pathlib import Path
from typing import NamedTuple

from tf1pipe.errors import UsageError

NAMES = (
    "tensors",
    "tfrecord",
    "queues",
    "coordinator",
    "epochs",
    "one-run",
    "batching",
    "pixels",
    "cifar",
    "iterators",
    "tf-data",
)
SAMPLE_NAME = "sample.tfrecords"
SAMPLE_NOTE = (
    "tf is tensorflow.compat.v1 in graph mode. SAMPLE is a file of 20 records, labelled 0 to 19, "
    "each with a raw 32x32x3 picture of its own label."
)
HEADING = re.compile(r"^# %% (.+)$", re.MULTILINE)


class LessonStep(NamedTuple):
    heading: str
    prose: str
    code: str


class Lesson(NamedTuple):
    name: str
    title: str
    source: str
    setup: str
    steps: list[LessonStep]


def load_lesson(name: str) -> Lesson:
    """Read a lesson without running it."""
    if name not in NAMES:
        guess = "".join(f" Did you mean {close!r}?" for close in difflib.get_close_matches(name, NAMES, n=1))
        raise UsageError(f"there is no lesson {name!r}.{guess} The lessons are: {', '.join(NAMES)}.")
    source = (Path(__file__).parent / "scripts" / f"{name.replace('-', '_')}.py").read_text(encoding="utf-8")
    top, *parts = HEADING.split(source)
    steps = [_step(heading, body) for heading, body in zip(parts[::2], parts[1::2])]
    return Lesson(name, ast.get_docstring(ast.parse(top)) or name, source, top.partition("\n")[2].strip(), steps)


def _step(heading: str, body: str) -> LessonStep:
    lines = body.lstrip("\n").splitlines()
    prose = [line[2:] for line in itertools.takewhile(lambda line: line.startswith("# "), lines)]
    return LessonStep(heading, " ".join(prose), "\n".join(lines[len(prose) :]).strip())
