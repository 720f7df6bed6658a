"""Notice graph code that plain ``python`` would have run eagerly."""

from __future__ import annotations

import re
import sys
import weakref
from typing import Any

from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.patching import around
from tf1pipe.observe.probe.sites import Site
from tf1pipe.revive.old_tensorflow import Revival
from tf1pipe.revive.project import project_path

_NEEDS_GRAPH = re.compile(r"^Placeholder$|Reader|Iterator|CountUpTo")


class EagerWatch:
    def __init__(self, channel: Channel, revival: Revival) -> None:
        self._channel = channel
        self._revival = revival
        self._disabled = False
        self._entered: weakref.WeakSet[Any] = weakref.WeakSet()
        self._sent: set[bool] = set()
        self._ops: Any = None

    def install(self, tensorflow: Any) -> None:
        from tensorflow.python.framework import ops

        self._ops = ops
        if tensorflow.__version__.startswith("1."):
            return

        def disable(proceed: Any) -> None:
            self._disabled = self._disabled or self._revival.switched_to_v1
            proceed()

        around(ops, "disable_eager_execution")(disable)
        around(tensorflow.compat.v1, "disable_eager_execution")(disable)

        # A script that asks is told "no" here, and would have switched eager execution off on hearing "yes".
        @around(tensorflow.compat.v1, "executing_eagerly")
        def asks(proceed: Any) -> Any:
            self._disabled = self._disabled or bool(project_path(sys._getframe(2).f_code.co_filename))
            return proceed()

        @around(ops.Graph, "as_default")
        def as_default(proceed: Any, graph: Any) -> Any:
            if project_path(sys._getframe(2).f_code.co_filename):
                self._entered.add(graph)
            return proceed(graph)

    def built(self, graph: Any, op: Any, site: Site) -> None:
        if not self._relies_on_revival() or graph is not self._ops._default_graph_stack._global_default_graph:
            return
        in_session_block = getattr(self._ops.get_default_session(), "_default_graph_context_manager", None)
        if graph not in self._entered and not in_session_block:
            self._send(site, bool(_NEEDS_GRAPH.search(op.type)) or "Queue" in op.type)

    def started_runners(self, site: Site) -> None:
        """For a direct call of ``start_queue_runners``, which itself enters one graph."""
        if self._relies_on_revival() and len(self._ops._default_graph_stack.stack) == 1:
            self._send(site, True)

    def _relies_on_revival(self) -> bool:
        return self._revival.switched_to_v1 and not self._disabled

    def _send(self, site: Site, needs_graph: bool) -> None:
        if site and needs_graph not in self._sent:
            self._sent.add(needs_graph)
            self._channel.send("eager", site=site, needs_graph=needs_graph)
