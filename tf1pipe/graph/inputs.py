"""The builders: either pipeline's tensors in the caller's own graph, or a dataset."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Sequence

from tf1pipe.errors import UsageError
from tf1pipe.files.paths import Files
from tf1pipe.graph import iterator_pipeline, queue_pipeline
from tf1pipe.graph.builders.job import Job
from tf1pipe.graph.builders.options import Options, Preprocess
from tf1pipe.graph.compat import as_version_1, building, map_dataset, tensorflow, without_deprecations
from tf1pipe.graph.decoding import Inputs
from tf1pipe.graph.iterator_pipeline import FileInputs, Shuffling
from tf1pipe.graph.stages import Tensors
from tf1pipe.schema.order import Order
from tf1pipe.schema.overrides import SchemaOrPath

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Operation, Tensor
    from tensorflow.compat.v1.data import Dataset, Iterator


class BuiltInputs(Inputs):
    """``image, label``, with the other tensors of the same record or batch in ``fields``. Fetch all in one run."""

    fields: Tensors


class IteratorInputs(BuiltInputs):
    initializer: Operation
    _job: Job
    _files: FileInputs
    _iterator: Iterator

    def feed(self, files: Files) -> dict[Tensor, object]:
        """Check other files, and give the feed_dict with which :attr:`initializer` starts on them."""
        return self._files.feed_dict(self._job.sources_to_feed(files))

    def initializer_for(self, files: Files, **changes: Any) -> Operation:
        """Another initialiser for the same tensors, with its own ``epochs``, ``shuffle`` or ``preprocess``.

        An option that is left out is the builder's. Each call checks the files and adds to the graph: keep it.
        """
        unknown = sorted(set(changes) - {"epochs", "shuffle", "preprocess"})
        if unknown:
            raise UsageError(f"initializer_for takes epochs, shuffle and preprocess. Give {unknown[0]} to the builder.")
        options = replace(self._job.options, preprocess=changes.pop("preprocess", self._job.options.preprocess))
        job = self._job.for_other_files(files, replace(self._job.order, **changes), options)
        with building(self.initializer.graph):
            _, records = _reinitialisable(job)
            return self._iterator.make_initializer(records)


def queue_inputs(
    files: Files,
    schema: SchemaOrPath | None = None,
    *,
    epochs: int | None = 1,
    shuffle: bool = False,
    seed: int | None = None,
    batch_size: int | None = None,
    resize: tuple[int, int] | None = None,
    resample: str = "default",
    channels: int | None = None,
    preprocess: Preprocess | None = None,
    fields: Sequence[str] = (),
    num_threads: int = 1,
    check: str = "all",
    **overrides: Any,
) -> BuiltInputs:
    """Build a queue pipeline in the default graph, to be fetched inside ``with tf1pipe.queue_runners(sess):``.

    Each record is decoded, given its ``channels``, resized, and passed through ``preprocess`` as a dictionary of
    ``"image"``, ``"label"`` and the ``fields``. The files are read once first, or with ``check="sample"`` a part of
    them, because TensorFlow would pass over some damage and crash on other.
    """
    options = Options(resize, channels, preprocess, fields, num_threads, check, resample)
    with building():
        job = Job.start(files, Order(epochs, shuffle, seed, batch_size), options, {"schema": schema, **overrides})
        tensors = queue_pipeline.build_inputs(job.files.sources, job.order, job.stages())
    inputs = BuiltInputs(tensors.get("image"), tensors.get("label"))
    inputs.fields = _fields_of(tensors, options)
    return inputs


def iterator_inputs(
    files: Files,
    schema: SchemaOrPath | None = None,
    *,
    epochs: int | None = 1,
    shuffle: bool = False,
    seed: int | None = None,
    batch_size: int | None = None,
    resize: tuple[int, int] | None = None,
    resample: str = "default",
    channels: int | None = None,
    preprocess: Preprocess | None = None,
    fields: Sequence[str] = (),
    num_threads: int = 1,
    check: str = "all",
    **overrides: Any,
) -> IteratorInputs:
    """Build a reinitialisable iterator in the default graph. The options are those of :func:`queue_inputs`.

    ``sess.run(inputs.initializer)`` starts a pass over ``files``, and ``inputs.initializer_for(other)`` gives an
    initialiser for others.
    """
    options = Options(resize, channels, preprocess, fields, num_threads, check, resample)
    with building():
        job = Job.start(files, Order(epochs, shuffle, seed, batch_size), options, {"schema": schema, **overrides})
        placeholders, records = _reinitialisable(job)
        iterator = iterator_pipeline.iterator_like(records)
        tensors = iterator.get_next()
        inputs = IteratorInputs(tensors.get("image"), tensors.get("label"))
        inputs.initializer = iterator.make_initializer(records)
    inputs.fields = _fields_of(tensors, options)
    inputs._job, inputs._files, inputs._iterator = job, placeholders, iterator
    return inputs


def dataset(
    files: Files,
    schema: SchemaOrPath | None = None,
    *,
    epochs: int | None = 1,
    shuffle: bool = False,
    seed: int | None = None,
    batch_size: int | None = None,
    resize: tuple[int, int] | None = None,
    resample: str = "default",
    channels: int | None = None,
    preprocess: Preprocess | None = None,
    fields: Sequence[str] = (),
    num_threads: int = 1,
    check: str = "all",
    **overrides: Any,
) -> Dataset:
    """A ``tf.data.Dataset`` of ``(image, label)``, in a graph or eagerly, with :func:`queue_inputs`'s options.

    With fields, the first of the pair is a dictionary of them and ``"image"``, as Estimators and Keras take features.
    """
    options = Options(resize, channels, preprocess, fields, num_threads, check, resample)
    job = Job.start(files, Order(epochs, shuffle, seed, batch_size), options, {"schema": schema, **overrides})
    sources = job.files.sources
    with without_deprecations():
        shuffling = Shuffling(seed, file_buffer=len(sources))
        records = iterator_pipeline.build_dataset(
            FileInputs.of(sources), sources[0].kind, job.order, job.stages(), shuffling
        )
        pairs = as_version_1(map_dataset(records, lambda tensors: _as_pair(tensors, options)))
        experimental = tensorflow().data.experimental
        if epochs and job.files.count and hasattr(experimental, "assert_cardinality"):
            # Keras then knows the length of an epoch. TensorFlow 1 has no way to state it.
            pairs = pairs.apply(experimental.assert_cardinality(-(-job.files.count * epochs // (batch_size or 1))))
        return as_version_1(pairs)


def _reinitialisable(job: Job) -> tuple[FileInputs, Dataset]:
    files = iterator_pipeline.file_placeholders(job.files.sources)
    shuffling = iterator_pipeline.shuffling_anew(files, job.order)
    return files, iterator_pipeline.build_dataset(files, job.files.kind, job.order, job.stages(), shuffling)


def _fields_of(tensors: Tensors, options: Options) -> Tensors:
    return {name: one for name, one in tensors.items() if name not in ("image", "label") or name in options.fields}


def _as_pair(tensors: Tensors, options: Options) -> object:
    """``(features, label)``, or whichever of the two the records have."""
    features: object = {name: tensor for name, tensor in tensors.items() if name != "label"}
    if not _fields_of(tensors, options):
        features = tensors.get("image")
    if "label" not in tensors:
        return features
    return tensors["label"] if features is None else (features, tensors["label"])
