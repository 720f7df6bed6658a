#!/usr/bin/env python
"""Convert CIFAR binaries to records through a queue pipeline: ``tf1pipe convert --engine queue``.

The pipeline itself, down to its ``session.run``, is in ``tf1pipe/graph/cifar_pipeline.py``.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))  # so that a checkout runs without being installed

from tf1pipe.cli import dispatch

if __name__ == "__main__":
    sys.exit(dispatch("convert", engine="queue"))
