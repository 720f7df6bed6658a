"""The two readers that go through a TensorFlow 1 session."""

from __future__ import annotations

from typing import TypeVar

from tf1pipe.files.paths import Files, resolve
from tf1pipe.graph.feeds import IteratorFeed, QueueFeed
from tf1pipe.readers.base import Reader
from tf1pipe.readers.engines import Engine
from tf1pipe.readers.graph_engine import GraphEngine
from tf1pipe.schema.decode.decoder import Decoder

P = TypeVar("P", bound="IteratorPipeline")


class QueuePipeline(Reader):
    """Reads through ``string_input_producer``, ``TFRecordReader``, a ``Coordinator`` and queue runners.

    Image and label come from one ``Session.run`` for each record or batch. See :class:`Reader` for the options.
    """

    @classmethod
    def _make_engine(cls, decoder: Decoder, batch_size: int | None) -> Engine:
        return GraphEngine(decoder, QueueFeed(decoder.schema, batch_size))


class IteratorPipeline(Reader):
    """Reads through a filename placeholder, ``TFRecordDataset`` and ``Iterator.from_structure``.

    Image and label come from one ``Session.run`` for each record or batch. See :class:`Reader` for the options.
    """

    def switch(self: P, files: Files) -> P:
        """Start on other files, with the same schema, graph and session."""
        self._sources = resolve(files)
        self._rewind()
        return self

    @classmethod
    def _make_engine(cls, decoder: Decoder, batch_size: int | None) -> Engine:
        return GraphEngine(decoder, IteratorFeed(decoder.schema, batch_size))
