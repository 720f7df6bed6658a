"""Real files: the corpus against its manifest, and Fashion-MNIST."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import tf1pipe
from tests import processes
from tests.data import (
    CORPUS,
    FASHION,
    ROOT,
    fashion,
    folder_bytes,
    lines,
    needs_corpus,
    needs_fashion,
    opened,
    raw,
    read_features,
    write,
)

ENTRIES = json.loads((CORPUS / "manifest.json").read_text(encoding="utf-8"))["files"] if CORPUS.is_dir() else []
TYPES = {"tf.train.Example": "example", "tf.train.SequenceExample": "sequence_example"}


def each(entries):
    return pytest.mark.parametrize("entry", entries or [None], ids=lambda entry: entry and entry["kind"])


def is_as_stated(found, truth):
    shape = [None if stated is None else size for size, stated in zip(found["shape"][-3:], truth["shape"])]
    stated = truth["key"], truth["encoding"], truth["dtype"], truth["shape"], truth["layout"].lower()
    return (found["key"], found["encoding"], found["dtype"], shape, found["layout"]) == stated


@needs_corpus
@each(ENTRIES)
def test_each_file_is_described_as_the_manifest_says(cli, entry):
    report, truth = json.loads(cli("inspect", CORPUS / entry["path"], "--json").out), entry["truth"]
    assert report["records"] == entry["records"] and report["files"][0]["compression"] == entry["compression"].lower()
    assert report["record_type"] == TYPES.get(entry["record_type"], "other")
    assert (report["label"] or {}).get("key") == (truth.get("label") or {}).get("key")
    if truth.get("image"):
        assert any(is_as_stated(found, truth["image"]) for found in report["candidates"] or [report["image"]])
    else:
        assert report["image"] is None and not report["candidates"]


@needs_corpus
@each([entry for entry in ENTRIES if entry["truth"].get("image")])
def test_each_file_is_dumped_alike_by_every_engine(cli, entry):
    path, truth = CORPUS / entry["path"], entry["truth"]["image"]
    candidates = json.loads(cli("inspect", path, "--json").out)["candidates"]
    assert not candidates or max(truth["shape"]) < 8
    flags = [word for one in candidates if is_as_stated(one, truth) for word in one["flags"].split()]
    for engine in ("direct", "queue", "iterator"):
        cli("dump", path, "-o", engine, "--engine", engine, *flags)
    assert folder_bytes("direct") == folder_bytes("queue") == folder_bytes("iterator")
    listed = [line.split() for line in lines("queue/labels.txt")]
    stored = read_features(path, entry["compression"].replace("none", ""))
    assert len(listed) == entry["records"]
    for (name, *labels), features in zip(listed, stored):
        if truth["encoding"] in ("jpeg", "png"):
            assert Path("queue", name).read_bytes() == features[truth["key"]][0]
        values = features.get((entry["truth"].get("label") or {}).get("key"), [])
        assert labels == list(map(str, values)) or isinstance(values[0], bytes)
    cli("dump", path, "-o", "exact", "--format", "npy", "--limit", 1, *flags)
    first, expected = np.load("exact/1.npy"), truth["first_record"]
    assert list(first.shape) == expected["shape"] and abs(first.mean() - expected["mean"]) < 0.5
    assert expected.get("array_sha256") in (None, hashlib.sha256(first.tobytes()).hexdigest())


@needs_fashion
@pytest.mark.timeout(900)
def test_all_of_fashion_mnist_goes_from_idx_to_records_and_back(cli, python):
    parts = ("train", "t10k")
    cli("convert", *[FASHION / f"{part}-images-idx3-ubyte.gz" for part in parts], "-o", "fashion.tfrecord")
    processes.run(
        python, ROOT / "scripts/dump_queue.py", "fashion.tfrecord", "-o", "out", "--format", "png", timeout=800
    )
    images, labels = map(np.concatenate, zip(*map(fashion, parts)))
    assert (
        lines("out/labels.txt") == [f"{at}.png {label}" for at, label in enumerate(labels, 1)] and len(labels) == 70_000
    )
    assert all(np.array_equal(opened(f"out/{at}.png"), image) for at, image in enumerate(images, 1))


@needs_fashion
def test_fashion_mnist_in_the_tutorial_style_needs_no_flags(cli):
    images, labels = fashion("t10k")
    write("a", [raw(image[..., None], label) for image, label in zip(images, labels)])
    cli("dump", "a", "-o", "out", "--engine", "queue")
    assert lines("out/labels.txt") == [f"{at}.jpg {label}" for at, label in enumerate(labels, 1)]
    assert all(np.abs(opened(f"out/{at}.jpg").astype(int) - image).mean() < 3 for at, image in enumerate(images, 1))
    assert np.array_equal(tf1pipe.load("a")[0], images[..., None])
