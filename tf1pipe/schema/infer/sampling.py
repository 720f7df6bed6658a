"""The bounded sample of records that inference looks at."""

from __future__ import annotations

from collections import Counter
from typing import Any, Callable, Iterable, Iterator, List, Sequence, Tuple, TypeVar

from tf1pipe.errors import DataError, Place
from tf1pipe.files.limits import Limits
from tf1pipe.files.sources import Source
from tf1pipe.files.text import is_text
from tf1pipe.formats.example.features import Example, kind_of, parse_example
from tf1pipe.formats.reading import no_records, read_chunks
from tf1pipe.formats.tfrecord.chunks import Chunk

T = TypeVar("T")
Sampled = List[Tuple[Example, Any]]  # values with their records: bytes under a bytes key, else arrays
Read = Callable[[Source, Limits], Iterable[Chunk]]

RECORDS, BYTES, FILES = 64, 32 << 20, 4
_FEWEST_SPLIT = 64  # bytes


class Sample:
    def __init__(self, examples: list[Example], place: Place, fault: DataError | None) -> None:
        self.examples = examples
        self.place = place  # of the first record
        self.fault = fault  # why the first record that is no Example is none
        self._keys = sorted({key for example in examples for key in (*example.features, *example.lists)})
        self._kinds: dict[str, str] = {}
        self._splits: dict[str, bool] = {}

    @property
    def record_type(self) -> str:
        if not self.examples:
            return "other"
        return "sequence_example" if any(example.is_sequence for example in self.examples) else "example"

    def all_keys(self) -> list[str]:
        return self._keys

    def in_lists(self, key: str) -> bool:
        return not any(key in example.features for example in self.examples)

    def steps(self, key: str) -> Sampled:
        """Each list of values under ``key`` that is not empty, with its record."""
        if self.in_lists(key):
            return [(one, step) for one in self.examples for step in one.lists.get(key, [])[:4] if len(step)]
        return [(one, one.features[key]) for one in self.examples if len(one.features.get(key, ()))]

    def kind(self, key: str) -> str:
        """The kind that most records give ``key``."""
        if key not in self._kinds:
            stored = (kind_of(one.features.get(key, ())) for one in self.examples)
            kinds = [kind_of(values) for _, values in self.steps(key)] or [kind for kind in stored if kind != "unset"]
            self._kinds[key] = commonest(kinds) if kinds else "unset"
        return self._kinds[key]

    def is_split(self, key: str) -> bool:
        """Whether each byte of a binary value is a string of its own, as in DeepMind's multi-object data sets."""
        if key not in self._splits:
            steps = [values for _, values in self.steps(key) if kind_of(values) == "bytes_list"]
            single = all(len(values) >= _FEWEST_SPLIT and set(map(len, values)) == {1} for values in steps)
            self._splits[key] = single and not all(is_text(b"".join(values)) for values in steps)
        return self._splits[key]

    def values(self, key: str) -> Sampled:
        """Some of the byte strings or arrays under ``key``, with their records."""
        kind = self.kind(key)
        steps = [(one, values) for one, values in self.steps(key) if kind_of(values) == kind]
        if self.is_split(key):
            return [(one, b"".join(values)) for one, values in steps[:RECORDS]]
        if kind == "bytes_list":
            return [(one, value) for one, values in steps for value in values[:4] if value][:RECORDS]
        return steps[:RECORDS]


def commonest(items: Iterable[T]) -> T:
    """The first of the most frequent items."""
    return Counter(items).most_common(1)[0][0]


def take_sample(sources: Sequence[Source], limits: Limits, records: int = RECORDS, read: Read = read_chunks) -> Sample:
    """The first records of a few files, spread over the input. Faults are left for the reader to meet in their turn."""
    filled = [source for source in sources if source.size]
    spread = filled[:: -(-len(filled) // FILES)] if filled else []
    examples: list[Example] = []
    places: list[Place] = []
    faults: list[DataError] = []
    for source in spread + [source for source in filled if source not in spread]:
        if places and source not in spread:
            break
        try:
            for place, payload in _leading(read(source, limits), records // len(spread), BYTES // len(spread)):
                places.append(place)
                try:
                    examples.append(parse_example(payload))
                except DataError as error:
                    faults.append(error.at(place))
        except DataError:
            if not places:
                raise
    if not places:
        raise no_records(sources)
    # Any message whose fields are all empty is an empty Example.
    if faults and not any(example.features or example.lists for example in examples):
        examples = []
    return Sample(examples, places[0], faults[0] if faults else None)


def _leading(chunks: Iterable[Chunk], records: int, size: int) -> Iterator[tuple[Place, bytes]]:
    for chunk in chunks:
        for at, payload in enumerate(chunk.cut(0, records).payloads()):
            yield chunk.place(at), payload
            records, size = records - 1, size - len(payload)
        if records <= 0 or size <= 0:
            return
