"""Each job of tf1pipe beside its baseline: medians of paired runs, after checking that both give the same data."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from benchmarks.inputs import COUNTS


class Pair(NamedTuple):
    title: str
    data: str
    ours: str
    baseline: str
    target: str
    is_exact: bool = True


PAIRS = [
    Pair("load, small", "small", "load", "data_load", "3"),
    Pair("verify, small", "small", "verify", "data_discard", "2"),
    Pair("dump_queue.py, small", "small", "dump_queue", "queue_save", "1.5"),
    Pair("dump, small", "small", "dump", "queue_save", "5"),
    Pair("QueuePipeline, each record", "small", "queue_each", "queue_loop", "0.9"),
    Pair("QueuePipeline, batches", "small", "queue_batches", "queue_loop", "15"),
    Pair("IteratorPipeline, batches", "small", "iterator_batches", "queue_loop", "15"),
    Pair("dump, photos", "photos", "dump", "queue_save_photos", "20", is_exact=False),
    Pair("load, PNGs", "pngs", "load", "data_decode", "2"),
    Pair("load, photos resized", "photos", "load_resized", "data_resize", "0.85", is_exact=False),
    Pair("load, photos resized fast", "photos", "load_fast", "data_resize", "1.2", is_exact=False),
    Pair("load, mixed photos resized", "mixed", "load_resized", "data_resize", "0.85", is_exact=False),
    Pair("load, mixed photos resized fast", "mixed", "load_fast", "data_resize", "1.2", is_exact=False),
    Pair("load against DALI, PNGs", "pngs", "load", "dali_decode", "-"),
    Pair("load against DALI, photos resized", "photos", "load_resized", "dali_resize", "-", is_exact=False),
    Pair("load against DALI, photos resized fast", "photos", "load_fast", "dali_resize", "-", is_exact=False),
    Pair("load against tfrecord", "small", "load", "peer_load", "-"),
    Pair("verify against a plain read", "small", "verify", "plain_read", "-"),
]
PEERS = {"peer_load": "tfrecord", "dali_decode": "nvidia.dali", "dali_resize": "nvidia.dali"}
# Every other job needs TensorFlow. A peer may crash beside it, and a user's direct jobs run without it.
PROCESSES = {**PEERS, **dict.fromkeys(["load", "load_resized", "load_fast", "verify", "dump", "plain_read"], "direct")}
SLOW = ("queue_loop", "queue_save", "queue_save_photos")  # the other baselines get three times the rounds
QUIET = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3"}


def check_same(pair, ours, theirs):
    if pair.baseline == "plain_read":
        return
    same_pictures = ours["pictures"] == theirs["pictures"] or not pair.is_exact
    if (
        ours["labels"] != theirs["labels"]
        or not same_pictures
        or not np.allclose(ours["thumbnails"], theirs["thumbnails"], 0, 8)
    ):
        raise SystemExit(f"{pair.title}: the two sides gave different data")


def measure(python, folder, pairs, runs):
    """The seconds of both sides in each round. A first round on little data leaves imports out."""
    seconds = {pair: [] for pair in pairs}
    with ExitStack() as stack:
        workers = {}

        def run(job, data):
            kind = PROCESSES.get(job, "tensorflow")
            if kind not in workers:
                command = [python, "-W", "ignore", "-m", "benchmarks.worker", kind]
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
                workers[kind] = stack.enter_context(subprocess.Popen(command, env=QUIET, **pipes))
            print(json.dumps([job, os.path.join(folder, data)]), file=workers[kind].stdin, flush=True)
            return json.loads(workers[kind].stdout.readline())

        for baseline, data in dict.fromkeys((pair.baseline, pair.data) for pair in pairs):
            group = [pair for pair in pairs if (pair.baseline, pair.data) == (baseline, data)]
            for job in [baseline, *(pair.ours for pair in group)]:
                run(job, f"{data}-few")
            for _ in range(runs if baseline in SLOW else 3 * runs):
                theirs = run(baseline, data)
                for pair in group:
                    ours = run(pair.ours, pair.data)
                    check_same(pair, ours, theirs)
                    seconds[pair].append((ours["seconds"], theirs["seconds"]))
    return seconds


def measure_start(python, folder, runs):
    imports = "import numpy, PIL.Image, google.protobuf.descriptor_pb2"
    commands = [python, "-m", "tf1pipe", "inspect", os.path.join(folder, "small-few")], [python, "-c", imports]

    subprocess.run([python, "-m", "compileall", "-q", "tf1pipe"], check=True)  # as installing does

    def timed(command):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    return [tuple(map(timed, commands)) for _ in range(5 * runs + 1)][1:]


def spread(ratios):
    return f"{statistics.median(ratios):.3g}x ({min(ratios):.3g} to {max(ratios):.3g})"


def report(python, folder, pairs, args):
    print("| Job | Records/s | Baseline's | Ratio (spread) | Target |\n|---|--:|--:|--:|--:|")
    for pair, rounds in measure(python, folder, pairs, args.runs).items():
        rates = [f"{COUNTS[pair.data] * args.share / statistics.median(side):,.0f}" for side in zip(*rounds)]
        print(
            "|", " | ".join([pair.title, *rates, spread([theirs / ours for ours, theirs in rounds]), pair.target]), "|"
        )
    rounds = measure_start(python, folder, args.runs)
    times = [f"{statistics.median(side):.3f} s" for side in zip(*rounds)]
    print(
        "| inspect, time |",
        " | ".join([*times, spread([ours / theirs for ours, theirs in rounds])]),
        "| at most 2 |",
        flush=True,
    )


def can_run(python, pair):
    if pair.baseline not in PEERS:
        return True
    return subprocess.run([python, "-c", f"import {PEERS[pair.baseline]}"], stderr=subprocess.DEVNULL).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tf1", metavar="PYTHON", help="an interpreter with TensorFlow 1.15, to write inputs and to run on"
    )
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--share", type=float, default=1, help="of the full number of records")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="the jobs with this in their title, 'builders' or 'migration'"
    )
    args = parser.parse_args()
    pythons = {"the current stack": sys.executable, **({"TensorFlow 1.15": args.tf1} if args.tf1 else {})}
    pairs = [pair for pair in PAIRS if args.only in pair.title]
    names = {"small", *(pair.data for pair in pairs)}  # inspect is timed on the small records
    for writer, python in pythons.items() if pairs else ():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [python, "-m", "benchmarks.inputs", folder, str(args.share), *names],
                stderr=subprocess.DEVNULL,
                check=True,
            )
            for reader in dict.fromkeys(["the current stack", writer]):
                print(f"\nOn {reader}, with inputs written by {writer}:\n", flush=True)
                report(pythons[reader], folder, [pair for pair in pairs if can_run(pythons[reader], pair)], args)
    for module in (name for name in ("builders", "migration") if args.only in name):
        for python in pythons.values():
            subprocess.run([python, "-W", "ignore", "-m", f"benchmarks.{module}"], check=True)


if __name__ == "__main__":
    main()
