#!/usr/bin/env python
"""Dump record files to pictures and labels through the iterator pipeline: ``tf1pipe dump --engine iterator``.

The pipeline itself, down to its ``session.run``, is in ``tf1pipe/graph/iterator_pipeline.py``.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))  # so that a checkout runs without being installed

from tf1pipe.cli import dispatch

if __name__ == "__main__":
    sys.exit(dispatch("dump", engine="iterator"))
