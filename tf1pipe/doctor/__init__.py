"""Revive and diagnose unmodified TensorFlow 1 scripts.

``revive`` and ``probe`` run in the script's process. Everything else runs in the doctor's, without TensorFlow:
``supervise`` gathers the probe's events into a ``History``, and ``rules`` turn that into findings.
"""

from __future__ import annotations
