"""Notice graph code that plain ``python`` would have run eagerly."""

from __future__ import annotations

import re
import sys
import weakref
from types import ModuleType
from typing import TYPE_CHECKING

from tf1pipe.observe.events import BuiltOutsideGraphMode, Site
from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.hooks import Original, around, in_order_to_see, internal, internal_module, require
from tf1pipe.revive.old_tensorflow import Revival
from tf1pipe.revive.project import project_path

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, Operation

_NEEDS_GRAPH = re.compile(r"^Placeholder$|Reader|Iterator|CountUpTo|Queue")


class EagerWatch:
    def __init__(self, channel: Channel, revival: Revival) -> None:
        self._channel = channel
        self._revival = revival
        self._disabled = False  # by the script itself
        self._entered: weakref.WeakSet[Graph] = weakref.WeakSet()
        self._sent: set[bool] = set()
        self._ops: ModuleType | None = None  # None if there is nothing to watch

    def install(self, tensorflow: ModuleType) -> None:
        if tensorflow.__version__.startswith("1."):
            return
        with in_order_to_see(self._channel, "whether the script switches eager execution off"):
            ops = internal_module("framework.ops")
            require(internal(ops, "_default_graph_stack"), "_global_default_graph", "stack")
            around(ops, "disable_eager_execution", self._on_disable)
            around(tensorflow.compat.v1, "disable_eager_execution", self._on_disable)
            around(tensorflow.compat.v1, "executing_eagerly", self._on_question)
            around(ops.Graph, "as_default", self._on_as_default)
            self._ops = ops

    def _on_disable(self, proceed: Original) -> None:
        if self._revival.switched_to_v1:  # any earlier call is the revival's own
            self._disabled = True
        proceed()

    def _on_question(self, proceed: Original) -> object:
        # A script that asks is told "no" here, and would have switched eager execution off on hearing "yes".
        if project_path(sys._getframe(2).f_code.co_filename):
            self._disabled = True
        return proceed()

    def _on_as_default(self, proceed: Original, graph: Graph) -> object:
        if project_path(sys._getframe(2).f_code.co_filename):
            self._entered.add(graph)
        return proceed(graph)

    def built(self, graph: Graph, op: Operation, site: Site | None) -> None:
        if self._ops is None or not self._relies_on_revival():
            return
        if graph is not self._ops._default_graph_stack._global_default_graph:
            return
        in_session_block = getattr(self._ops.get_default_session(), "_default_graph_context_manager", None)
        if graph not in self._entered and not in_session_block:
            self._send(site, needs_graph=bool(_NEEDS_GRAPH.search(op.type)))

    def started_runners(self, site: Site | None) -> None:
        """For a direct call of ``start_queue_runners``, which itself enters one graph."""
        if self._ops and self._relies_on_revival() and len(self._ops._default_graph_stack.stack) == 1:
            self._send(site, needs_graph=True)

    def _relies_on_revival(self) -> bool:
        return self._revival.switched_to_v1 and not self._disabled

    def _send(self, site: Site | None, needs_graph: bool) -> None:
        if site and needs_graph not in self._sent:
            self._sent.add(needs_graph)
            self._channel.send(BuiltOutsideGraphMode(site, needs_graph))
