"""What to do with each record, as the caller asked for it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable, Iterable, Mapping, Sequence

from tf1pipe.errors import UsageError
from tf1pipe.files.limits import DEFAULT_LIMITS
from tf1pipe.formats.pictures.resizing import check_resample, checked_size
from tf1pipe.graph.stages import Tensors
from tf1pipe.schema.order import check_count

Preprocess = Callable[[Tensors], Mapping[str, Any]]


@dataclass(frozen=True)
class Options:
    resize: tuple[int, int] | None = None
    channels: int | None = None
    preprocess: Preprocess | None = None
    fields: Sequence[str] = ()
    num_threads: int = 1
    check: str = "all"
    resample: str = "default"  # a graph has no quicker resize than its default one, so both names give that

    def __post_init__(self) -> None:
        object.__setattr__(self, "resize", checked_size(self.resize, DEFAULT_LIMITS))
        check_resample(self.resample, self.resize)
        object.__setattr__(self, "fields", _checked_names(self.fields))
        check_count("channels", self.channels)
        if self.channels not in (None, 1, 3):
            raise UsageError(f"channels must be 1 for grey or 3 for colour, not {self.channels!r}.")
        if self.preprocess is not None and not callable(self.preprocess):
            raise UsageError(f"preprocess must be a function of a dictionary of tensors, not {self.preprocess!r:.60}.")
        check_count("num_threads", self.num_threads)
        object.__setattr__(self, "num_threads", int(self.num_threads or 1))
        if self.check not in ("all", "sample"):
            raise UsageError(f"check must be 'all' or 'sample', not {self.check!r}.")

    @property
    def works_on_each_record(self) -> bool:
        return bool(self.resize or self.channels or self.preprocess or self.fields or self.num_threads > 1)


def _checked_names(fields: Any) -> tuple[str, ...]:
    if fields is None:
        return ()
    names = list(fields) if isinstance(fields, Iterable) and not isinstance(fields, (str, bytes, Mapping)) else [fields]
    if not all(isinstance(name, str) for name in names):
        raise UsageError(f"fields must be a list of keys, such as ['boxes', 'image/filename'], not {fields!r:.60}.")
    return tuple(dict.fromkeys(names))
