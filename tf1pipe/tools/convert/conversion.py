"""A source to record files, or to one ``.npz`` file."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace
from typing import Callable, Iterator, Mapping, Sequence

from tf1pipe.errors import DataError, Place, UsageError, warn
from tf1pipe.files.outputs import ARRAYS, check_output
from tf1pipe.files.paths import resolve
from tf1pipe.files.sources import Source
from tf1pipe.formats.example.conventions import RAW_IMAGE
from tf1pipe.formats.pictures.resizing import check_resample, checked_size
from tf1pipe.parallel.workers import POOL_BYTES, Parallelism, open_workers
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.decode.numpy_ops import read_values
from tf1pipe.schema.infer.inference import Inference, infer
from tf1pipe.schema.model import Field, Schema
from tf1pipe.schema.overrides import Overrides
from tf1pipe.tools.convert.importers import Dataset, Item
from tf1pipe.tools.convert.npz import write_npz
from tf1pipe.tools.convert.packing import Packer
from tf1pipe.tools.convert.resized_masks import is_per_pixel, resized_field
from tf1pipe.writing.class_file import class_files_of
from tf1pipe.writing.output import Output
from tf1pipe.writing.plan import Plan
from tf1pipe.writing.staging import Staging

_TASK_ITEMS, _TASK_BYTES = 256, 1 << 20


class Conversion:
    def __init__(
        self, dataset: Dataset, plan: Plan, packer: Packer, overwrite: bool, skip_bad: bool, named: Sequence[str] = ()
    ) -> None:
        """``named`` are the files that flags name, which are inputs as the dataset's own are."""
        self.dataset, self.plan, self.overwrite, self.skip_bad = dataset, plan, overwrite, skip_bad
        self.skipped = 0
        check_resample(packer.resample, checked_size(packer.resize, packer.limits))
        self.inputs = [*dataset.inputs, *named]
        inference = dataset.inference
        if inference:
            self.inputs += class_files_of(dataset.inputs, inference.schema)
            packer = packer._replace(schema=inference.with_image() if packer.changes_pictures else inference.schema)
        self.packer = packer._replace(needs_strata=plan.split is not None)

    def run(
        self, class_names: Mapping[int, str], parallelism: Parallelism, progress: Callable[[int], None]
    ) -> dict[str, int]:
        """The number of records in each file that was written."""
        if not self.plan.path.lower().endswith(".npz"):
            return self._write_records(self.plan, class_names, parallelism, progress)
        if self.plan.is_sharded or self.plan.compression != "none" or self.packer.encode not in ("keep", "raw"):
            raise UsageError("an .npz file holds plain arrays: leave out --shards, --split, --compression, --encode.")
        check_output(self.plan.path, ARRAYS, self.inputs, self.overwrite)
        inference = self.dataset.inference
        is_as_stored = inference is not None and not self.packer.changes_pictures
        # Going by way of records gives every kind of source, and the shuffle, to this output too.
        with Staging(self.plan.path) as staging:
            if inference and is_as_stored and self.dataset.is_whole and not self.plan.shuffle:
                sources = resolve(self.dataset.inputs)
            else:
                self.packer = self.packer if is_as_stored else self.packer._replace(encode="raw")
                written = self._write_records(
                    replace(self.plan, path=staging.scratch()), {}, parallelism, lambda count: None
                )
                sources = resolve(list(written))
            schema = self._npz_schema(sources, is_as_stored)
            count = write_npz(sources, schema, self.packer.limits, self.plan.path, staging, self._bad, progress)
            check_output(self.plan.path, ARRAYS, self.inputs, self.overwrite)
            staging.commit()
        return {self.plan.path: count}

    def _npz_schema(self, sources: Sequence[Source], is_as_stored: bool) -> Schema:
        inference = self.dataset.inference
        if inference and is_as_stored:
            return inference.with_image()
        found = infer(sources, Overrides(image_key=RAW_IMAGE), self.packer.limits).with_image()
        return replace(found, label=self._packed_label(inference)) if inference else found

    def _packed_label(self, inference: Inference) -> Field | None:
        schema, size = inference.schema, self.packer.resize
        if schema.image and schema.label and size:
            for example in inference.sample.examples:
                with suppress(DataError, IndexError):  # a bad record is reported as it is packed
                    shape = read_values(schema.image, example, self.packer.limits)[0].shape
                    is_resized = is_per_pixel(Decoder(schema).label(example), shape)
                    return resized_field(schema.label, size) if is_resized else schema.label
        return schema.label

    def _write_records(
        self, plan: Plan, class_names: Mapping[int, str], parallelism: Parallelism, progress: Callable[[int], None]
    ) -> dict[str, int]:
        dataset, packer = self.dataset, self.packer
        output = Output(plan, class_names, self.overwrite, self.inputs)
        # Copying bytes is quicker than sending them to another process. Only decoding and encoding pay for it.
        is_heavy = packer.changes_pictures or dataset.has_files
        shared = [os.path.abspath(path) for path in dataset.inputs] if dataset.has_files else []
        try:
            with open_workers(parallelism, [], is_heavy and dataset.size >= POOL_BYTES // 4, shared) as workers:
                for results in workers.map(packer.pack_all, _tasks(dataset)):
                    for result in results:
                        if isinstance(result, DataError):
                            self._bad(result)
                        else:
                            output.add(*result)
                    progress(output.count + self.skipped)
            if not output.count:
                cause = "every item was bad." if self.skipped else "this source is empty: it holds no records."
                raise DataError(cause, "Nothing was written.", Place(dataset.inputs[0]), "empty")
            output.finish()
        except OSError as error:
            raise OSError(error.errno, error.strerror, error.filename or plan.path) from None
        finally:
            output.abandon()
        return output.counts

    def _bad(self, error: DataError) -> None:
        if not self.skip_bad:
            raise error.at(error.place, "Pass --skip-bad to leave such items out.")
        self.skipped += 1
        warn(f"left out {error.place}: {error.cause}")


def _tasks(dataset: Dataset) -> Iterator[list[Item | DataError]]:
    per_file = dataset.size // max(dataset.total or 1, 1) * 4  # a picture file is several times its size in work
    task: list[Item | DataError] = []
    size = 0
    for item in dataset.items:
        task.append(item)
        if isinstance(item, Item):
            size += per_file if item.path else len(item.payload or b"") + getattr(item.values.get("image"), "nbytes", 0)
        if len(task) == _TASK_ITEMS or size >= _TASK_BYTES:
            yield task
            task, size = [], 0
    yield task
