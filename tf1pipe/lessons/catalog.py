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
from tf1pipe.lessons.exercise import Exercise, load_exercise

# In the order of the course: each uses only what came before it.
NAMES = (
    "tensors",
    "fifo",
    "writing",
    "queues",
    "epochs",
    "batching",
    "coordinator",
    "one-run",
    "pixels",
    "whole-program",
    "train-queue",
    "iterators",
    "tf-data",
    "train-iterator",
    "cifar",
    "tfrecord",
)
SAMPLE_NAME = "sample.tfrecords"
_TF_NOTE = "tf is tensorflow.compat.v1 in graph mode."
_SAMPLE_NOTE = "SAMPLE is a file of 20 records, labelled 0 to 19, each with a raw 32x32x3 picture of its own label."
HEADING = re.compile(r"^# %% (.+)$", re.MULTILINE)


class LessonStep(NamedTuple):
    heading: str
    prose: str
    code: str


# A step whose code is a shell command. It stands apart from the script, which must do without tf1pipe.
_CLOSINGS = {
    "tf-data": LessonStep(
        "Port your own pipeline",
        "This command does both halves of the lesson for a script of yours. It writes the port as a patch, and "
        "proves it by running the old input and the new one side by side.",
        "tf1pipe migrate --patch port.patch train.py",
    ),
}


class Lesson(NamedTuple):
    name: str
    title: str
    source: str
    setup: str
    steps: list[LessonStep]

    @property
    def number(self) -> int:
        return NAMES.index(self.name) + 1

    @property
    def heading(self) -> str:
        return f"Lesson {self.number} of {len(NAMES)}. {self.title}"

    @property
    def note(self) -> str:
        """What the steps take from the set-up, for a reader who skips it."""
        return f"{_TF_NOTE} {_SAMPLE_NOTE}" if "SAMPLE" in self.setup else _TF_NOTE

    @property
    def closing(self) -> LessonStep | None:
        """The command that does what the lesson did by hand, if there is one."""
        return _CLOSINGS.get(self.name)

    @property
    def exercise(self) -> Exercise:
        return load_exercise(_file_name(self.name))

    @property
    def exercise_path(self) -> str:
        """Within an export, as is ``solution_path``."""
        return f"exercises/{self.name}.py"

    @property
    def solution_path(self) -> str:
        return f"solutions/{self.name}.py"

    @property
    def what_next(self) -> str:
        if self.number == len(NAMES):
            return "That was the last lesson."
        following = load_lesson(NAMES[self.number])
        return f"Next is lesson {following.number}, {following.name}. {following.title}"


def load_lesson(name_or_number: str) -> Lesson:
    """Read a lesson without running it."""
    name = _lesson_name(name_or_number)
    source = (Path(__file__).parent / "scripts" / _file_name(name)).read_text(encoding="utf-8")
    top, *parts = HEADING.split(source)
    steps = [_step(heading, body) for heading, body in zip(parts[::2], parts[1::2])]
    return Lesson(name, ast.get_docstring(ast.parse(top)) or name, source, top.partition("\n")[2].strip(), steps)


def _lesson_name(wanted: str) -> str:
    numbered = {str(number): name for number, name in enumerate(NAMES, 1)}
    name = numbered.get(wanted.lstrip("0").rstrip("."), wanted)
    if name not in NAMES:
        guess = "".join(f" Did you mean {close!r}?" for close in difflib.get_close_matches(name.lower(), NAMES, n=1))
        raise UsageError(
            f"there is no lesson {wanted!r}.{guess} The lessons are: {', '.join(NAMES)}. "
            f"Give a name, or a number from 1 to {len(NAMES)}."
        )
    return name


def _file_name(name: str) -> str:
    return f"{name.replace('-', '_')}.py"


def _step(heading: str, body: str) -> LessonStep:
    lines = body.lstrip("\n").splitlines()
    prose = [line[2:] for line in itertools.takewhile(lambda line: line.startswith("# "), lines)]
    return LessonStep(heading, " ".join(prose), "\n".join(lines[len(prose) :]).strip())
