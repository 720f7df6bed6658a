"""Reads the scripts in ``scripts/``: ``faulty`` ones, their ``fixed`` twins of the same name, and ``correct`` ones.

Comments at the top of a script say what the doctor must report::

    # finding: spec-mismatch error
    # says: words in the message or the fix
    # options: --timeout 2
    # only: tf2

``#!`` marks the line to be reported. Without one, it is the line of ``pipeline.py`` that bears the finding's code.
"""

import re
from pathlib import Path
from typing import NamedTuple

SCRIPTS = Path(__file__).parent / "scripts"
PRELUDE = "import numpy as np\nimport tensorflow as tf\nfrom pipeline import *\n"
_NOTE = re.compile(r"(?m)^# (finding|says|options|only): (.*)$")


class Case(NamedTuple):
    name: str
    source: str
    findings: list  # of (code, severity)
    says: list
    options: list
    only_tf2: bool


def read(path):
    text = path.read_text(encoding="utf-8")
    notes = {"finding": [], "says": [], "options": [], "only": []}
    for key, value in _NOTE.findall(text):
        notes[key].append(value)
    return Case(
        name=path.stem,
        source=_NOTE.sub("#", text),  # the doctor searches a script for words, and must not find the answer
        findings=[tuple(finding.split()) for finding in notes["finding"]],
        says=notes["says"],
        options=" ".join(notes["options"]).split(),
        only_tf2="tf2" in notes["only"],
    )


def load(folder):
    return [read(path) for path in sorted((SCRIPTS / folder).glob("*.py"))]


def faulty(name):
    return read(SCRIPTS / "faulty" / f"{name}.py").source


def fixed(name):
    return read(SCRIPTS / "fixed" / f"{name}.py").source
