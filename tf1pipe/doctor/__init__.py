"""Judge what ``tf1pipe.observe`` has seen a script do. Nothing here imports TensorFlow.

``supervise`` gathers the probe's events into a ``History``, ``examine`` looks at the files that the script reads, and
``diagnose`` applies the ``rules`` to both.
"""

from __future__ import annotations
