"""Find a call that ``to_dataset`` could be given: one that makes a whole pipeline and returns its tensors."""

from __future__ import annotations

import sys
import traceback
from types import FrameType
from typing import TYPE_CHECKING, AbstractSet, Any, NamedTuple

from tf1pipe.graph.compat import tensorflow
from tf1pipe.graph.lifting.planner import plan_of
from tf1pipe.graph.lifting.refusal import NoEquivalent
from tf1pipe.graph.lifting.walking import ancestors
from tf1pipe.observe.events import Site
from tf1pipe.revive.project import project_path

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Operation


class _Returned(NamedTuple):
    site: Site
    stages: set[int]
    value: Any


class Builders:
    """Follows the script's functions that have made a stage, up to their return."""

    def __init__(self) -> None:
        self._open: dict[FrameType, set[int]] = {}
        self._returned: list[_Returned] = []

    def stage_made(self, number: int, frame: FrameType) -> None:
        if sys.gettrace() not in (None, _ignore):  # a debugger, or a measure of coverage
            return
        for caller, _ in traceback.walk_stack(frame):
            if _is_users(caller) and caller.f_back and _is_users(caller.f_back):
                self._open.setdefault(caller, set()).add(number)
                caller.f_trace, caller.f_trace_lines = self._on_event, False
                sys.settrace(_ignore)  # without which no frame's own function is called

    def stop(self) -> None:
        """Tracing slows all of Python down."""
        if sys.gettrace() is _ignore:
            sys.settrace(None)
        self._open.clear()

    def _on_event(self, frame: FrameType, event: str, value: Any) -> Any:
        if event == "return" and frame in self._open and frame.f_back:
            site = Site(project_path(frame.f_back.f_code.co_filename), frame.f_back.f_lineno)
            self._returned.append(_Returned(site, self._open.pop(frame), value))
        return self._on_event

    def call_for(self, stages: AbstractSet[int], tap: Operation) -> Site | None:
        """The innermost one."""
        return next((one.site for one in self._returned if one.stages == stages and _gives(one.value, tap)), None)


def _ignore(frame: FrameType, event: str, value: Any) -> None:
    return None


def _is_users(frame: FrameType) -> bool:
    return bool(project_path(frame.f_code.co_filename))


def _gives(value: Any, tap: Operation) -> bool:
    tf = tensorflow()
    tensors = tf.nest.flatten(value, expand_composites=True)
    if not tensors or not all(isinstance(tensor, tf.Tensor) for tensor in tensors):
        return False
    try:
        plan_of(tensors)
    except NoEquivalent:
        return False
    return tap in ancestors(tensor.op for tensor in tensors)
