"""What the script's process is asked to do, and what it tells of its inputs.

A pipeline goes by the number of its last stage among all that the script makes, which is the same in every run.
"""

from __future__ import annotations

import enum
from typing import NamedTuple, Union

from tf1pipe.migrate.pipelines import Pipeline
from tf1pipe.migrate.proving.evidence import Evidence, Terms
from tf1pipe.observe.events import Site

JOB_VARIABLE = "TF1PIPE_MIGRATION"  # names the file that holds the pickled ``Job``


class Phase(enum.Enum):
    FINDING = enum.auto()  # the script as it is; the pipelines that end in a batcher are read
    MARKED = enum.auto()  # the other pipelines are read, up to where the rewriter has ended them
    PATCHED = enum.auto()


class Limits(NamedTuple):
    """The user's options."""

    timeout: float
    batches: int | None
    max_runs: int | None


class Expected(NamedTuple):
    """An iterator of the patched script."""

    number: int
    site: Site
    terms: Terms


class Job(NamedTuple):
    phase: Phase
    limits: Limits
    takes: int | None = None  # the runs on a pipeline that the first run made, if it had to be stopped
    marked: tuple[int, ...] = ()  # the pipelines that end in a mark
    iterators: tuple[Expected, ...] = ()


class Obstacle(NamedTuple):
    """Why no dataset can stand in for a pipeline."""

    site: Site | None
    reason: str


class Found(NamedTuple):
    number: int
    pipeline: Pipeline
    stage_numbers: frozenset[int]
    obstacle: Obstacle | None
    builder: Site | None  # a call that makes the whole pipeline from plain arguments, and returns its tensors


class Read(NamedTuple):
    number: int
    graph: int
    tap: str  # the operation that takes its records
    evidence: Evidence
    terms: Terms


class NotRead(NamedTuple):
    number: int
    reason: str
    is_unreadable: bool = False  # the input itself fails, rather than the means of comparing it


class Stopping(NamedTuple):
    """The script has run for long enough."""

    takes: int


News = Union[Found, Read, NotRead, Stopping]
