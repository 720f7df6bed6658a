"""All that the probe can tell the doctor. These are facts about the script, and none is a verdict."""

from __future__ import annotations

from typing import NamedTuple, Union

from tf1pipe.observe.given import ModelGiven
from tf1pipe.observe.parts import Attributes as Attributes
from tf1pipe.observe.parts import (
    Choice,
    Fills,
    Frame,
    Function,
    HeldTensor,
    OpDescription,
    OpenWriter,
    Raised,
    Ref,
    RunUnderWay,
    Site,
    State,
    Streak,
    Unjoined,
)
from tf1pipe.observe.parts import Doing as Doing
from tf1pipe.observe.parts import FedData as FedData
from tf1pipe.observe.parts import FunctionName as FunctionName
from tf1pipe.observe.parts import Table as Table
from tf1pipe.observe.parts import ThreadState as ThreadState

# Graphs and sessions.


class GraphGrew(NamedTuple):
    graph: int
    operations: list[OpDescription]  # the new ones
    functions: dict[str, Function]
    runners: dict[str, list[str]]  # the enqueue operations of the registered runners, by queue
    local_variables: list[str]
    one_shot: dict[str, str]  # the dataset of each one-shot iterator


class BuiltAgain(NamedTuple):
    """A line adds to a graph once more, and its thread has made a run since the last time."""

    graph: int
    site: Site
    operations: int  # that it has added so far


class BuiltOutsideGraphMode(NamedTuple):
    """Plain ``python`` would have run this line eagerly."""

    site: Site
    needs_graph: bool


class SessionOpened(NamedTuple):
    session: int
    graph: int
    remote: bool
    bounded: bool  # every run has a timeout
    callers: tuple[Site, ...] = ()  # the user's lines on the stack at its first use, outermost first


class SessionClosed(NamedTuple):
    session: int
    unjoined: list[Unjoined]


# Runs. A step is one set of fetches, from one call, on one thread, and steered one way.


class NewStep(NamedTuple):
    step: int
    session: int
    site: Site | None
    thread: str
    main: bool
    partial: bool
    fetches: list[Ref]
    targets: list[str]
    feeds: list[Ref]
    choices: tuple[Choice, ...]  # one for each feed
    call: int  # tells apart the calls on one line


class NamesFed(NamedTuple):
    """Strings in a ``feed_dict``, which may be the names of files."""

    step: int
    node: str
    names: list[str]


class Ran(NamedTuple):
    streaks: list[Streak]


class RanWithValues(NamedTuple):
    """One of the first runs, in the detail that the trace shows."""

    step: int
    start: float
    end: float
    values: list[str]
    fills: Fills


class RunFailed(NamedTuple):
    step: int
    start: float
    raised: Raised


class RunLimitReached(NamedTuple):
    """The script is about to go past ``--max-runs``."""


# Threads.


class RunnerStarted(NamedTuple):
    runner: int
    session: int
    queue: str
    ops: list[str]
    site: Site | None
    thread: str


class NoRunnerToStart(NamedTuple):
    """``start_queue_runners`` is called for a graph that has none."""

    graph: int
    site: Site | None


class RunnerRanOut(NamedTuple):
    """One of its threads has met the end of its input."""

    runner: int
    raised: Raised


class RunnerFailed(NamedTuple):
    runner: int
    raised: Raised


class ThreadFailed(NamedTuple):
    thread: str
    site: Site | None
    raised: Raised
    writes: tuple[OpenWriter, ...] | None  # None unless its job is to write records


# The process.


class FileRead(NamedTuple):
    """The script reads a TFRecord file outside any graph."""

    path: str
    compression: str
    site: Site


class Heartbeat(NamedTuple):
    cpu_seconds: float
    runs: list[RunUnderWay]


class TensorFormatted(NamedTuple):
    """The script turns a tensor into text."""

    site: Site
    tensor: HeldTensor
    again: bool  # the same one on the same line, with a run in between


class TensorsAtFailure(NamedTuple):
    """The tensors at hand on the line where the script fails."""

    site: Site | None  # unlike the traceback's, it can be inside a function given to ``Dataset.map``
    variables: list[HeldTensor]
    library: str  # the module that the line had called into, if any
    arguments: list[HeldTensor]  # of that call


class ScriptFailed(NamedTuple):
    site: Site | None
    raised: Raised
    eager: bool  # eager execution was on
    frames: list[Frame]  # outermost first


class ScriptEnded(NamedTuple):
    """The last line has run. Threads may still keep the process alive."""


class ProcessExiting(NamedTuple):
    """Python is shutting down."""


class BlindSpot(NamedTuple):
    """This TensorFlow lacks an internal that the probe relies on."""

    unseen: str
    missing: str

    def __str__(self) -> str:
        return (
            f"The doctor cannot see {self.unseen}, because this TensorFlow has no {self.missing}. Its findings may be "
            "incomplete or wrong. Upgrade tf1pipe, or run the doctor with TensorFlow 1.15 or 2.22."
        )


class Aside(NamedTuple):
    """For another listener than the doctor, which takes it out of the stream."""

    content: object


Event = Union[
    GraphGrew,
    BuiltAgain,
    BuiltOutsideGraphMode,
    SessionOpened,
    SessionClosed,
    NewStep,
    NamesFed,
    Ran,
    RanWithValues,
    ModelGiven,
    RunFailed,
    RunLimitReached,
    RunnerStarted,
    NoRunnerToStart,
    RunnerRanOut,
    RunnerFailed,
    ThreadFailed,
    FileRead,
    Heartbeat,
    TensorFormatted,
    TensorsAtFailure,
    ScriptFailed,
    ScriptEnded,
    ProcessExiting,
    BlindSpot,
]


class Message(NamedTuple):
    event: Event | Aside
    time: float
    state: State | None = None
    waits: bool = False  # the script stands still until the doctor answers
