"""One self-contained page that shows a script's pipeline and steps through its runs."""

from __future__ import annotations
