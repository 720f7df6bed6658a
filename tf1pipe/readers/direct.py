"""Reading with protobuf, NumPy and Pillow."""

from __future__ import annotations

from tf1pipe.readers.base import Reader


class DirectReader(Reader):
    """Reads without a session, and never imports TensorFlow. See :class:`Reader` for the options."""
