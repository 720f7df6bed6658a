"""What the script did, assembled from the probe's events. Nothing here touches a file or TensorFlow."""

from __future__ import annotations

from typing import Any, NamedTuple

from tf1pipe.doctor.dataflow.graph import Graph, Node, Ref, refs
from tf1pipe.doctor.findings import Site
from tf1pipe.errors import gist

_MOST_STREAKS = 100_000
_MOST_FAILURES = 1000
_MOST_SAMPLES = 400


class Session:
    def __init__(self, number: int, graph: Graph, remote: bool, bounded: bool) -> None:
        self.number, self.graph, self.remote, self.bounded = number, graph, remote, bounded
        self.steps: list[Step] = []
        self.runners: list[Runner] = []
        self.assigned: set[str] = set()  # variables
        self.fed_by: dict[str, list[Step]] = {}  # queues that the script fills by hand
        self.fills: dict[str, int] = {}
        self.unjoined: list[dict[str, Any]] = []


class Step:
    """One set of fetches, from one line, on one thread."""

    def __init__(self, event: dict[str, Any], session: Session) -> None:
        self.number: int = event["step"]
        self.session, self.graph = session, session.graph
        self.site, self.thread, self.main = Site.of(event["site"]), event["thread"], event["main"]
        self.feeds = frozenset(refs(event["feeds"]))
        self.partial: bool = event["partial"]  # several calls of partial_run share one record
        self.fetches = refs(event["fetches"])
        self.outputs: list[Ref] = self.fetches + [(name, 0) for name in event["targets"]]
        self.roots = [ref[0] for ref in self.outputs if ref not in self.feeds]
        self.runs = 0
        nodes = self.graph.reach(self.roots, self.feeds)
        self.taps = [node for node in nodes if node.is_tap]
        self.enqueues = [node for node in nodes if node.is_enqueue]
        self.initializers = [node for node in nodes if node.type == "MakeIterator"]
        self.assigns = [node for node in nodes if node.type.startswith("Assign")]
        self.trains = any("Apply" in node.type for node in nodes)
        self.uses_weights = self.trains or any(
            node.type.startswith(("Variable", "VarHandle")) and "float" in node.attrs.get("dtype", "") for node in nodes
        )
        self.reads_files = any(node.type == "ReadFile" for node in nodes) and not self.initializers

    def pipeline(self) -> list[Node]:
        return self.graph.reach(self.roots, self.feeds, deep=True)


class Runner:
    """A queue runner whose threads were started."""

    def __init__(self, event: dict[str, Any], session: Session) -> None:
        self.session, self.graph = session, session.graph
        self.queue: str = event["queue"]
        self.roots: list[str] = event["ops"]
        self.feeds: frozenset[Ref] = frozenset()
        self.site, self.thread, self.time = Site.of(event["site"]), event["thread"], event["time"]
        self.assigned_at_start = frozenset(session.assigned)
        self.enqueued = 0

    def pipeline(self) -> list[Node]:
        return self.graph.reach(self.roots, deep=True)


class Failure(NamedTuple):
    """An exception from a run, a runner, another thread or the script as a whole."""

    error: str
    text: str
    time: float
    source: Step | Runner | None = None
    site: Site | None = None
    thread: str = ""
    threads: list[dict[str, Any]] = []
    fills: dict[str, int] = {}

    @property
    def cause(self) -> str:
        return gist(self.text)


class History:
    def __init__(self, script: str) -> None:
        self.script = script
        self.graphs: dict[int, Graph] = {}
        self.sessions: dict[int, Session] = {}
        self.steps: dict[int, Step] = {}
        self.runners: dict[int, Runner] = {}
        # Consecutive runs of one step: [step, count, start, end]. A count of 0 marks a run that raised.
        self.streaks: list[list[Any]] = []
        self.details: list[dict[str, Any]] = []
        self.samples: list[tuple[float, int, dict[str, int]]] = []
        self.failures: list[Failure] = []
        self.thread_failures: list[Failure] = []
        self.fatal: Failure | None = None
        self.failed_eagerly = False
        self.eager_sites: dict[bool, Site] = {}
        self.fed_names: dict[tuple[int, str], dict[str, Site | None]] = {}
        self.state: dict[str, Any] = {"cwd": None, "writers": [], "half_migrated": False}
        self.threads: list[dict[str, Any]] = []
        self.flights: list[tuple[Step, float, bool]] = []
        self.cpu: list[tuple[float, float]] = []
        self.began: float | None = None
        self.now = self.last_progress = self.last_stir = 0.0
        self.ended = self.exited = self.limited = False
        self._sample_gap = 0.0

    def add(self, event: dict[str, Any]) -> None:
        self.now = event["time"]
        if "state" in event:
            self._take_state(event["state"])
        handle = getattr(self, f"_on_{event['kind']}", None)
        if handle:
            handle(event)

    def _take_state(self, state: dict[str, Any]) -> None:
        self.state = state
        for number, count in state["enqueued"]:
            if number in self.runners:
                self.runners[number].enqueued = count
        for number, fills in state.get("fills", ()):
            if number in self.sessions and fills:
                self.sessions[number].fills = fills
                self._sample(number, fills)

    def _sample(self, session: int, fills: dict[str, int]) -> None:
        if self.samples and self.samples[-1][1] == session and self.now - self.samples[-1][0] < self._sample_gap:
            return
        self.samples.append((self.now, session, fills))
        if len(self.samples) > _MOST_SAMPLES:
            self.samples = self.samples[::2]
            self._sample_gap = (self.now - self.samples[0][0]) / len(self.samples)

    def _on_graph(self, event: dict[str, Any]) -> None:
        self.graphs.setdefault(event["graph"], Graph(event["graph"])).extend(event)

    def _on_session(self, event: dict[str, Any]) -> None:
        graph = self.graphs[event["graph"]]
        self.sessions[event["session"]] = Session(event["session"], graph, event["remote"], event["bounded"])
        self.began = self.began or self.now

    def _on_step(self, event: dict[str, Any]) -> None:
        session = self.sessions[event["session"]]
        step = self.steps[event["step"]] = Step(event, session)
        graph = session.graph
        session.steps.append(step)
        session.assigned.update(graph.origin(node.inputs[0]).name for node in step.assigns)
        for node in step.enqueues:
            session.fed_by.setdefault(graph.origin(node.inputs[0]).name, []).append(step)
        for node in step.initializers:
            dataset, iterator = (graph.origin(ref).name for ref in node.inputs)
            if dataset not in graph.datasets[iterator]:
                graph.datasets[iterator].append(dataset)
        self.flights.append((step, self.now, session.bounded))
        self.last_stir = self.now

    def _on_names(self, event: dict[str, Any]) -> None:
        step = self.steps[event["step"]]
        names = self.fed_names.setdefault((step.graph.number, event["node"]), {})
        names.update(dict.fromkeys(event["names"], step.site))

    def _on_runs(self, event: dict[str, Any]) -> None:
        for number, count, start, end in event["streaks"]:
            self._ran(self.steps[number], count, start, end)

    def _on_run(self, event: dict[str, Any]) -> None:
        step = self.steps[event["step"]]
        self._ran(step, 1, event["start"], event["end"])
        self.details.append(event)
        step.session.fills = event["fills"] or step.session.fills

    def _ran(self, step: Step, count: int, start: float, end: float) -> None:
        step.runs += count
        self.flights = [flight for flight in self.flights if flight[0] is not step]
        if count and (step.main or step.site):
            self.last_progress = end
            self.last_stir = max(self.last_stir, end)
        last = self.streaks[-1] if self.streaks else None
        if last and last[0] is step and bool(last[1]) == bool(count):
            last[1] += count
            last[3] = end
        elif len(self.streaks) < _MOST_STREAKS:
            self.streaks.append([step, count, start, end])

    def _on_error(self, event: dict[str, Any]) -> None:
        step = self.steps[event["step"]]
        self._ran(step, 0, event["start"], self.now)
        threads = event["state"].get("threads", [])
        failure = Failure(
            event["error"], event["text"], self.now, step, step.site, step.thread, threads, step.session.fills
        )
        if len(self.failures) < _MOST_FAILURES:
            self.failures.append(failure)
            self.details.append({**event, "end": self.now, "fills": step.session.fills, "cause": failure.cause})
        else:
            self.failures[-1] = failure

    def _on_runner(self, event: dict[str, Any]) -> None:
        session = self.sessions[event["session"]]
        self.runners[event["runner"]] = Runner(event, session)
        session.runners.append(self.runners[event["runner"]])

    def _on_runner_error(self, event: dict[str, Any]) -> None:
        self.failures.append(Failure(event["error"], event["text"], self.now, self.runners[event["runner"]]))

    def _on_thread_error(self, event: dict[str, Any]) -> None:
        site = Site.of(event["site"])
        self.thread_failures.append(Failure(event["error"], event["text"], self.now, None, site, event["thread"]))

    def _on_close(self, event: dict[str, Any]) -> None:
        self.sessions[event["session"]].unjoined = event["left"]

    def _on_eager(self, event: dict[str, Any]) -> None:
        self.eager_sites[event["needs_graph"]] = Site(*event["site"])

    def _on_beat(self, event: dict[str, Any]) -> None:
        self.flights = [
            (self.steps[number], start, bounded or self.steps[number].session.bounded)
            for number, start, bounded in event["flights"]
        ]
        self.threads = event["state"].get("threads", [])
        if any(thread["doing"] in ("busy", "wait") for thread in self.threads):
            self.last_stir = self.now
        self.cpu = [*self.cpu[-50:], (self.now, event["cpu"])]

    def _on_failure(self, event: dict[str, Any]) -> None:
        self.fatal = Failure(event["error"], event["text"], self.now, None, Site.of(event["site"]))
        self.failed_eagerly = event["eager"]
        self.ended = True

    def _on_end(self, event: dict[str, Any]) -> None:
        self.ended = True

    def _on_exit(self, event: dict[str, Any]) -> None:
        self.exited = True

    def _on_limit(self, event: dict[str, Any]) -> None:
        self.limited = True
