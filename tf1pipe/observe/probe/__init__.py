"""Record what a script does, from inside its process. The probe draws no conclusion and fetches no record."""

from __future__ import annotations
