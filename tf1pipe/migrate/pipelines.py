"""What a run shows of a script's queue pipelines, and what the rewriter makes of them."""

from __future__ import annotations

from typing import Any, NamedTuple

from tf1pipe.observe.events import Site

MARK = "tf1pipe_mark"


class Given(NamedTuple):
    """An argument that is no number, string, boolean or None."""

    kind: str  # "tensor" (variables too), "list" (tuples too), "dict", "array" or "other"
    length: int = 0  # of a list or dict
    first: Any = None  # a list's first item, described as an option is


class Stage(NamedTuple):
    """One call of a producer, of a reader's ``read``, of a queue's ``dequeue`` or of a batcher.

    ``kind`` is the function's name, such as ``string_input_producer``, ``read``, ``dequeue`` or ``shuffle_batch``.
    The calls that TensorFlow makes inside one of these are no stages.
    """

    kind: str
    stack: tuple[Site, ...]  # the user's lines, outermost first
    options: dict[str, Any]  # by parameter, with the defaults; what is not plain is a ``Given``

    @property
    def site(self) -> Site:
        return self.stack[-1]


class Pipeline(NamedTuple):
    """The stages that lead to one batcher or, without one, to one read. They are in the order of their calls."""

    stages: tuple[Stage, ...]
    uses_table: bool = False  # its batches depend on a lookup table


class Port(NamedTuple):
    """Where the new code gets the tensors that stand for a pipeline's.

    Pipelines that share a ``site`` reach it in the order in which the old code built them.
    """

    site: Site  # of the call of ``get_next``, in the new contents
    is_marked: bool  # it gives the value that is marked, see ``Written``, and not all the results of the batcher


class Written(NamedTuple):
    """New source files, by real path.

    A pipeline without a batcher may end after some of its decoding lines. ``marked`` is then the old code, with a
    line that calls the builtin ``MARK`` on the value that ``get_next`` stands for. Its lines are not numbered as the
    user's are.
    """

    contents: dict[str, bytes]
    ports: tuple[Port, ...]  # one for each pipeline
    marked: dict[str, bytes]
    notes: tuple[str, ...] = ()  # sentences for the report, such as what was ported although the run did not reach it


class Refusal(Exception):
    """The code's shape is beyond the rewriter. ``reason`` ends a sentence, and has no full stop."""

    def __init__(self, site: Site, reason: str) -> None:
        super().__init__(site, reason)
        self.site = site
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.site}: {self.reason}"
