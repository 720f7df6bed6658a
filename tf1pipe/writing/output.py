"""Payloads to the files of a :class:`Plan`: all of them or none."""

from __future__ import annotations

import itertools
import random
from contextlib import ExitStack, suppress
from typing import Hashable, Iterable, Mapping, Sequence

from tf1pipe.errors import Place, warn
from tf1pipe.schema.label_maps import format_label_map
from tf1pipe.writing.plan import Plan, Splitter, shard_sizes
from tf1pipe.writing.spool import Spool
from tf1pipe.writing.staging import Staging, check_outputs

_MOST_STRATA = 100_000  # beyond these, labels are hardly classes, and share one stratum


class Output:
    def __init__(self, plan: Plan, overwrite: bool, inputs: Sequence[str] = ()) -> None:
        self.plan, self._overwrite, self._inputs = plan, overwrite, inputs
        check_outputs(plan.existing(), inputs, overwrite)
        self.counts: dict[str, int] = {}  # records by file, once it is finished
        self.count = 0
        self._strata: dict[Hashable, int] = {}
        self._sizes: list[int] = []
        self._scope, self._direct = ExitStack(), ExitStack()
        self._staging = self._scope.enter_context(Staging(plan.path))
        self._spool = self._new_spool() if plan.is_sharded or plan.shuffle else None
        if self._spool is None:
            self._file = self._direct.enter_context(self._staging.records(plan.path, str(plan.compression)))

    def add(self, payload: bytes, stratum: Hashable = None) -> None:
        self.count += 1
        if self._spool is None:
            self._file.write(payload)
            return
        if stratum not in self._strata and len(self._strata) >= _MOST_STRATA:
            stratum = None
        number = self._strata.setdefault(stratum, len(self._strata))
        if number == len(self._sizes):
            self._sizes.append(0)
        self._sizes[number] += 1
        self._spool.add(number, payload)

    def finish(self, class_names: Mapping[int, str] | None = None) -> None:
        plan = self.plan
        try:
            self._direct.close()
            if self._spool is None:
                self.counts[plan.path] = self.count
            else:
                self._distribute(self._spool)
            if class_names:
                with self._staging.open(plan.names_path) as file:
                    file.write(format_label_map(dict(sorted(class_names.items()))).encode())
            replaced = plan.existing()
            check_outputs(replaced, self._inputs, self._overwrite)
            self._staging.commit(replaced)
        finally:
            self.abandon()
        for path in [path for path, count in self.counts.items() if not count][:1]:
            warn(f"{Place(path)} is empty: there were too few records for it.")

    def abandon(self) -> None:
        # On a full disk, closing fails again as it flushes.
        for scope in (self._direct, self._scope):
            with suppress(OSError):
                scope.close()

    def _new_spool(self) -> Spool:
        spool = Spool(self._staging.scratch)
        self._scope.callback(spool.close)
        return spool

    def _distribute(self, spool: Spool) -> None:
        plan, generator = self.plan, random.Random(self.plan.seed)
        splits: dict[str | None, Spool] = {None: spool}
        if plan.split:
            splitter = Splitter(list(plan.split.values()), self._sizes, generator)
            splits = {name: self._new_spool() for name in plan.split}
            parts = list(splits.values())
            for stratum, payload in spool:
                parts[splitter.choose(stratum)].add(stratum, payload)
        for name, part in splits.items():
            entries = part.shuffled(generator) if plan.shuffle else iter(part)
            paths = plan.shard_paths(name, part.size)
            for path, count in zip(paths, shard_sizes(part.count, len(paths))):
                self._write(path, itertools.islice(entries, count))
                self.counts[path] = count
            next(entries, None)  # lets the spool close and remove its file

    def _write(self, path: str, entries: Iterable[tuple[int, bytes]]) -> None:
        with self._staging.records(path, str(self.plan.compression)) as file:
            for _, payload in entries:
                file.write(payload)
