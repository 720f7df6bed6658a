"""Look at the files that a pipeline reads, while the script waits and before it can delete them."""

from __future__ import annotations

import contextlib
import itertools
import os
import stat
import time
import traceback
from typing import Any, Callable, Iterator, NamedTuple

from tf1pipe.doctor.dataflow.graph import Graph, Node
from tf1pipe.doctor.dataflow.replay import is_checked
from tf1pipe.doctor.dataflow.specs import PARSERS
from tf1pipe.doctor.dataflow.supply import length_of
from tf1pipe.doctor.findings import Finding, Site
from tf1pipe.doctor.history import History, Runner, Step
from tf1pipe.doctor.inputs import Input, Name, inputs_in, name_of
from tf1pipe.doctor.rules import decoding, failures, files, numpy_side
from tf1pipe.errors import DataError, Place
from tf1pipe.files.sources import Source, identify
from tf1pipe.formats.tfrecord.frames import read_frames

_GLANCE_SECONDS = 1.5
_SEARCH_SECONDS = 20.0
_SAMPLED_FILES = 8
_SAMPLED_RECORDS = 8


class Scan(NamedTuple):
    source: Source
    records: int | None  # None if time ran out, or the kind of file has no records to count
    fault: DataError | None = None


class Examiner:
    """Gathers the evidence that events cannot give. It glances at a new input, and searches one that has failed."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.findings: list[Finding] = []
        self.inputs: dict[tuple[int, str], Input] = {}
        self.counts: dict[tuple[int, str], int | None] = {}
        self.gaps: set[str] = set()
        self._scans: dict[tuple[Any, ...], Scan] = {}
        self._done: set[Any] = set()
        self._present: set[Name] = set()
        self._hurried = False
        self._read_directly: Input | None = None

    @contextlib.contextmanager
    def attempting(self) -> Iterator[None]:
        """A graph that defeats one check must not cost the user the others. The report owns up to the gap."""
        try:
            yield
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            self.gaps.add(f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}")

    def on_event(self, event: dict[str, Any]) -> None:
        history, kind = self.history, event["kind"]
        if kind == "runner":
            self._examine(history.runners[event["runner"]])
        elif kind in ("step", "names"):
            step = history.steps[event["step"]]
            users: list[Step | Runner] = [step] if step.taps or step.reads_files else []
            if step.initializers or step.enqueues:  # either can give new files to a pipeline that is in use
                by_taps = {frozenset(tap.name for tap in one.taps): one for one in step.session.steps if one.taps}
                users += [*by_taps.values(), *step.session.runners]
            for user in users:
                self._examine(user)
        elif kind in ("error", "runner_error") and failures.blames_data(event["text"]):
            self.search(history.steps[event["step"]] if kind == "error" else history.runners[event["runner"]])
        elif kind == "read":
            self._excuse_missing_file()
            name = name_of(event["path"], history.state["cwd"], Site.of(event["site"]))
            self._read_directly = Input("records", (name,), name.site, name.site, event["compression"], node=name.path)
            # A script may try one kind of compression after another, and only its last try counts.
            retried = ("wrong-compression", self._read_directly.subjects)
            self.findings = [found for found in self.findings if (found.code, found.subjects) != retried]
            self._check_files(self._read_directly, _GLANCE_SECONDS)

    def _excuse_missing_file(self) -> None:
        """A script that goes on to another file has caught the error about the last one."""
        caught = ("missing-file", self._read_directly and self._read_directly.subjects)
        self.findings = [
            found._replace(severity="warning") if (found.code, found.subjects) == caught else found
            for found in self.findings
        ]

    def hurry(self) -> None:
        """Cut short this and every later look at the files, because the user has pressed Ctrl-C."""
        self._hurried = True

    def _timer(self, seconds: float) -> Callable[[], bool]:
        deadline = time.monotonic() + seconds
        return lambda: self._hurried or time.monotonic() > deadline

    def search(self, user: Step | Runner) -> None:
        """Go through all the records that could have made a run or a runner fail."""
        self._examine(user, thorough=True)

    def check_writers(self) -> list[Finding]:
        """After the process has gone: what became of the files that it never closed."""
        found = []
        for writer in self.history.state["writers"]:
            scan = self._scan(writer["path"], None, self._timer(_SEARCH_SECONDS))
            found.append(files.unclosed_writer(writer, scan.records if scan else None, None))
        return found

    def check_numpy_failure(self) -> list[Finding]:
        """The record behind a failed reshape in a script that reads its records outside any graph."""
        fatal, late = self.history.fatal, self._timer(_SEARCH_SECONDS)
        if not (fatal and self._read_directly and numpy_side.is_reshape_error(fatal)):
            return []
        records = itertools.takewhile(lambda _: not late(), _records(self._read_directly, None, None))
        found = numpy_side.explain(fatal, records)
        return [found] if found else []

    def _examine(self, user: Step | Runner, thorough: bool = False) -> None:
        graph, nodes = user.graph, user.pipeline()
        inputs = inputs_in(self.history, graph, nodes)
        feeds = set(user.feeds)
        if thorough and self._read_directly:
            for parser in (node for node in nodes if node.type in PARSERS and node.inputs[0] in feeds):
                inputs.append(
                    self._read_directly._replace(graph=graph.number, node=parser.name, payload=parser.inputs[0])
                )
        tolerant = any("IgnoreErrors" in node.type for node in nodes)
        for given in inputs:
            before = len(self.findings)
            self.inputs[given.graph, given.node] = given
            with self.attempting():
                if self._check_files(given, _SEARCH_SECONDS if thorough else _GLANCE_SECONDS):
                    self._check_records(given, graph, nodes, feeds, thorough)
            if tolerant:
                self.findings[before:] = [found._replace(severity="warning") for found in self.findings[before:]]
        if not any(given.names == () for given in inputs):
            self._check_lists(graph, nodes)

    def _check_lists(self, graph: Graph, nodes: list[Node]) -> None:
        producers = [
            node
            for node in nodes
            if node.type == "TensorSliceDataset"
            or any(node.name in ops and "Many" in node.type for ops in graph.runners.values())
        ]
        # An empty list beside a full one may be meant.
        if producers and all(length_of(graph, node) == 0 for node in producers):
            found = files.empty_list(graph.number, producers[0])
            self.findings += [found] if found not in self.findings else []

    def _check_files(self, given: Input, seconds: float) -> bool:
        """Whether the files are of the kind that the reader expects, so that their records are worth checking."""
        if given.names is None or any("://" in name.text for name in given.names):
            return False
        key = (given, seconds)
        if key in self._done and given.graph >= 0:
            return (given, "unreadable") not in self._done
        self._done.add(key)
        late = self._timer(seconds)
        found, absent, total = [], [], 0
        complete = readable = True
        for name in given.names:
            if late():
                complete = False
                break
            presence = "absent" if name.is_pattern else _presence(name.path)
            if presence != "file":
                complete = False
                # One that was there when the script first named it has been used and cleared away.
                absent += [name] if presence == "absent" and name not in self._present else []
                continue
            self._present.add(name)
            if given.kind == "whole":
                total += 1
                continue
            scan = self._scan(name.path, given, late)
            fault = self._fault(given, name, scan) if scan else None
            found += [fault] if fault else []
            readable = readable and not (
                fault and fault.code in ("wrong-compression", "wrong-decoder", "size-mismatch")
            )
            if scan is None or scan.records is None or fault:
                complete = False
            else:
                total += scan.records
        self.counts[given.graph, given.node] = total if complete else None
        if absent:
            found.append(files.missing(given, absent, self.history.state["cwd"]))
        if complete and not total:
            found.append(files.empty(given))
        if not readable:
            self._done.add((given, "unreadable"))
        self.findings += found
        return readable

    def _fault(self, given: Input, name: Name, scan: Scan) -> Finding | None:
        for writer in self.history.state["writers"]:
            lost = scan.records is not None and scan.records < writer["n"]
            if lost and os.path.realpath(writer["path"]) == os.path.realpath(name.path):
                return files.unclosed_writer(writer, scan.records, given)
        return files.unreadable(given, name, scan.source, scan.records, scan.fault)

    def _scan(self, path: str, given: Input | None, late: Callable[[], bool]) -> Scan | None:
        try:
            source = identify(path)
            if given and given.kind == "fixed" and given.layout and not given.compression:
                header, size, footer = given.layout
                return Scan(source, max(source.size - header - footer, 0) // max(size, 1))
            if given and given.kind == "lines" and given.compression == "" and source.compression == "none":
                return Scan(source, _count_lines(path, given.header_lines, late))
            if given and given.kind != "records":
                return Scan(source, None if source.size else 0)
            key = (path, source.size, source.stamp)
            if key not in self._scans or self._scans[key].records is None:
                self._scans[key] = _scan_frames(source, late)
            return self._scans[key]
        except (OSError, DataError):  # it went away meanwhile, and TensorFlow's own error will say so
            return None

    def _check_records(self, given: Input, graph: Graph, nodes: list[Node], feeds: set[Any], thorough: bool) -> None:
        key = (given, thorough)
        checked = [node for node in nodes[::-1] if is_checked(node) and (key, node.name) not in self._done]
        self._done.update((key, node.name) for node in checked)
        if not checked:
            return
        records = _records(given, None if thorough else _SAMPLED_FILES, None if thorough else _SAMPLED_RECORDS)
        late = self._timer(_SEARCH_SECONDS if thorough else _GLANCE_SECONDS)
        timely = itertools.takewhile(lambda _: not late(), records)
        self.findings += decoding.check_records(graph, given, checked, feeds, timely, certain=not thorough)


def _presence(path: str) -> str:
    """``file``, ``absent``, or ``stream`` for a named pipe or a device, which must not be read a second time."""
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return "absent"
    if stat.S_ISDIR(mode) or not os.access(path, os.R_OK):
        return "absent"
    return "file" if stat.S_ISREG(mode) else "stream"


def _scan_frames(source: Source, late: Callable[[], bool]) -> Scan:
    if not source.is_framed:
        return Scan(source, 0, source.fault)
    count = 0
    try:
        for chunk in read_frames(source):
            count += chunk.size
            if late():
                return Scan(source, None)
    except DataError as fault:
        return Scan(source, None) if fault.kind == "too-large" else Scan(source, count, fault)
    return Scan(source, count)


def _count_lines(path: str, header: int, late: Callable[[], bool]) -> int | None:
    count, last = 0, b"\n"
    with open(path, "rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            count, last = count + block.count(b"\n"), block[-1:]
            if late():
                return None
    return max(count + (last != b"\n") - header, 0)


def _records(given: Input, most_files: int | None, most_each: int | None) -> Iterator[tuple[Place, bytes]]:
    for name in (given.names or ())[:most_files]:
        # The faults of files have been reported already.
        with contextlib.suppress(OSError, DataError):
            if _presence(name.path) == "file":
                yield from itertools.islice(_records_in(given, name), most_each)


def _records_in(given: Input, name: Name) -> Iterator[tuple[Place, bytes]]:
    if given.kind == "records":
        for chunk in read_frames(identify(name.path)):
            for index, payload in enumerate(chunk.payloads()):
                yield chunk.place(index)._replace(path=name.text), payload
    elif given.kind == "whole":
        with open(name.path, "rb") as file:
            yield Place(name.text), file.read()
    elif given.kind == "fixed" and given.layout and not given.compression:
        header, size, footer = given.layout
        with open(name.path, "rb") as file:
            file.seek(header)
            for index in range((os.path.getsize(name.path) - header - footer) // max(size, 1)):
                yield Place(name.text, index, header + index * size), file.read(size)
