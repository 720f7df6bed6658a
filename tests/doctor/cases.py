"""Reads the scripts in ``scripts/``. They are text, since most hold a fault that a linter would rightly refuse.

A file holds many scripts, each under a heading::

    === name | code severity | words in the finding | more words | --option value

In a faulty script, ``#!`` marks the line to be reported. A line that starts with ``-`` is only in the faulty script,
and one that starts with ``+`` only in its fixed twin. ``| tf2`` marks a fault that TensorFlow 1 does not have.
"""

import re
from pathlib import Path
from typing import NamedTuple

PRELUDE = "import numpy as np\nimport tensorflow as tf\nfrom pipeline import *\n"


class Case(NamedTuple):
    name: str
    notes: list
    body: str

    def source(self, keep):
        drop = "+" if keep == "-" else "-"
        lines = [line[1:] if line.startswith(keep) else line for line in self.body.splitlines() if line[:1] != drop]
        return ("" if "import tensorflow" in self.body else PRELUDE) + "\n".join(lines) + "\n"

    @property
    def options(self):
        return [word for note in self.notes if note.startswith("--") for word in note.split()]


def load(pattern):
    paths = sorted((Path(__file__).parent / "scripts").glob(pattern))
    text = "".join(path.read_text(encoding="utf-8") for path in paths)
    parts = re.split(r"(?m)^=== (.*)\n", text)[1:]
    headings = [heading.split(" | ") for heading in parts[::2]]
    return [Case(heading[0], heading[1:], body) for heading, body in zip(headings, parts[1::2])]


def find(name):
    return next(case for file in ("faulty-*.txt", "correct.txt") for case in load(file) if case.name == name)
