"""Pure rules that turn what was observed into findings, one family of faults a module."""

from __future__ import annotations
