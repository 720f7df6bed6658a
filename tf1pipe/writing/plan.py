"""How records are divided into splits and shards, and what the files are called."""

from __future__ import annotations

import math
import os
import random
import re
from dataclasses import dataclass
from typing import Mapping, Sequence

from tf1pipe.errors import UsageError
from tf1pipe.schema.label_maps import own_sidecar
from tf1pipe.schema.order import check_count

SHARD_BYTES = 200_000_000  # at most, so that several shards are at least half that


@dataclass(frozen=True)
class Plan:
    path: str  # one file, or the prefix of the shards
    shards: int | str | None = None  # a number, or "auto"
    split: Mapping[str, float] | None = None
    compression: str | None = None  # None: gzip if the path ends in .gz
    shuffle: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.shards != "auto":
            check_count("shards", self.shards)
        compression = self.compression or ("gzip" if self.path.endswith(".gz") else "none")
        object.__setattr__(self, "compression", str(compression).lower())
        if self.compression not in ("none", "gzip", "zlib"):
            raise UsageError(f"compression must be gzip, zlib or none, not {compression!r}.")
        if not os.path.basename(self.path):
            raise UsageError(f"the output {self.path!r} has no file name. Add one, such as data.tfrecord.")
        if self.split is not None:
            named = all(re.fullmatch(r"\w+", name) for name in self.split)
            shares = list(self.split.values())
            if not named or not all(share > 0 for share in shares) or not abs(sum(shares) - 1) <= 0.011:
                given = ",".join(f"{name}={share:g}" for name, share in self.split.items())
                raise UsageError(f"a split is plain names with shares that add up to 1, not {given!r}.")

    @property
    def is_sharded(self) -> bool:
        return self.shards is not None or self.split is not None

    @property
    def names_path(self) -> str:
        return own_sidecar(self.path)

    def shard_paths(self, split: str | None, size: int) -> list[str]:
        """The files for a split that holds ``size`` bytes."""
        if not self.is_sharded:
            return [self.path]
        count = max(math.ceil(size / SHARD_BYTES), 1) if self.shards == "auto" else int(self.shards or 1)
        prefix, suffix = self._parts()
        return [f"{prefix}{f'-{split}' if split else ''}-{at:05d}-of-{count:05d}{suffix}" for at in range(count)]

    def existing(self) -> list[str]:
        """What this output would replace: its shards too, however many there were last time."""
        single_files = [self.names_path] if self.is_sharded else [self.names_path, self.path]
        found = [path for path in single_files if os.path.lexists(path)]
        prefix, suffix = self._parts()
        folder, name = os.path.split(prefix)
        if self.is_sharded and os.path.isdir(folder or "."):
            splits = f"-({'|'.join(self.split)})" if self.split else ""
            shard = re.compile(rf"{re.escape(name)}{splits}-\d{{5,}}-of-\d{{5,}}{re.escape(suffix)}")
            found += [os.path.join(folder, one) for one in sorted(os.listdir(folder or ".")) if shard.fullmatch(one)]
        return found[::-1]

    def _parts(self) -> tuple[str, str]:
        prefix, extension, packed = re.findall(r"(?si)^(.*?)(\.tfrecords?|\.records?)?(\.gz|\.zlib)?$", self.path)[0]
        return prefix, (extension or ".tfrecord") + packed


def shard_sizes(count: int, shards: int) -> list[int]:
    size, left_over = divmod(count, shards)
    return [size + 1 if at < left_over else size for at in range(shards)]


class Splitter:
    """Gives each split its share of every stratum, to within a record, and chooses the records at random."""

    def __init__(self, shares: Sequence[float], strata: Sequence[int], generator: random.Random) -> None:
        self._generator = generator
        self._left = []
        shares = [share / sum(shares) for share in shares]
        # What rounding owes each split is carried on, or many small classes would all go to the largest split.
        owed = [0.0] * len(shares)
        for size in strata:
            quota = [int(size * share + 1e-9) for share in shares]
            owed = [debt + size * share - given for debt, share, given in zip(owed, shares, quota)]
            rounded = [at for at, share in enumerate(shares) if size * share - quota[at] > 1e-9]
            for at in sorted(rounded, key=lambda at: -owed[at])[: size - sum(quota)]:
                quota[at] += 1
                owed[at] -= 1
            self._left.append(quota)

    def choose(self, stratum: int) -> int:
        left = self._left[stratum]
        (split,) = self._generator.choices(range(len(left)), left)
        left[split] -= 1
        return split
