"""Run a TensorFlow 1 script on the installed TensorFlow and NumPy, without editing a file."""

from __future__ import annotations
