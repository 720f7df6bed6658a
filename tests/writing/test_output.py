"""Shards, splits, shuffles, and files that appear only when they are complete."""

import glob
import os
import resource
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import tf1pipe
from tests import processes
from tests.data import encoded, folder_bytes, noise, picture, raw, read_features, read_payloads, tutorial, write
from tests.processes import TF1PIPE
from tf1pipe.writing import plan, spool


@pytest.mark.parametrize("compression", ["", "gzip", "zlib"])
def test_shards_keep_the_order(cli, compression):
    cli("convert", tutorial("a", 10), "-o", "out/x", "--shards", 4, "--compression", compression or "none")
    names = [f"x-0000{at}-of-00004.tfrecord" for at in range(4)]
    parts = [read_payloads(f"out/{name}", compression) for name in names]
    assert (
        sorted(os.listdir("out")) == names
        and list(map(len, parts)) == [3, 3, 2, 2]
        and sum(parts, []) == read_payloads("a")
    )


def test_automatic_shards():
    counts = [len(plan.Plan("x", "auto").shard_paths(None, megabytes * 10**6)) for megabytes in (1, 200, 201, 10_000)]
    assert counts == [1, 1, 2, 50]


def test_splits_are_stratified_and_repeatable(cli):
    write("a", [{**raw(picture(n), int(n >= 80) + int(n >= 90)), "id": n} for n in range(100)])
    for folder, seed in (("one", 1), ("two", 1), ("other", 2)):
        cli(
            "convert",
            "a",
            "-o",
            f"{folder}/x",
            "--split",
            "train=0.8,val=0.1,test=0.1",
            "--seed",
            seed,
            "--compression",
            "gzip",
        )
    splits = {name: read_features(f"one/x-{name}-00000-of-00001.tfrecord", "gzip") for name in ("train", "val", "test")}
    counts = [Counter(one["label"][0] for one in records) for records in splits.values()]
    assert counts == [{0: 64, 1: 8, 2: 8}, {0: 8, 1: 1, 2: 1}, {0: 8, 1: 1, 2: 1}]
    assert sorted(one["id"][0] for records in splits.values() for one in records) == list(range(100))
    assert folder_bytes("one") == folder_bytes("two") != folder_bytes("other")


def test_a_shuffle_on_disk_mixes_the_whole_input(cli, monkeypatch):
    monkeypatch.setattr(spool, "MEMORY_BYTES", 5000)
    cli("convert", tutorial("a", 300), "-o", "out", "--shuffle")
    order = [one["label"][0] for one in read_features("out")]
    assert (
        sorted(read_payloads("out")) == sorted(read_payloads("a")) and abs(np.corrcoef(order, range(300))[0, 1]) < 0.2
    )


def test_existing_output_and_the_input_are_safe(cli):
    before = Path(tutorial("a", 4)).read_bytes()
    cli("convert", "a", "-o", "x", "--shards", 3)
    assert "--overwrite" in cli("convert", "a", "-o", "x", "--shards", 2, status=2).err
    cli("convert", "a", "-o", "x", "--shards", 2, "--overwrite")
    assert len(glob.glob("x*")) == 2
    os.symlink("a", "link")
    assert "also an input" in cli("convert", "a", "-o", "link", "--overwrite", status=2).err
    assert Path("a").read_bytes() == before


@pytest.mark.parametrize("flags", [[], ["--shards", 3]])
def test_a_kill_or_a_full_disk_leaves_no_data_set(here, flags):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    noise("a", 1000)
    command = [*TF1PIPE, "convert", *["a"] * 100, "-o", "out/x", *flags]
    assert "disk is full" in processes.run(*command, status=1, preexec_fn=limit_file_size).stderr
    assert os.listdir("out") == []
    with processes.start(*command) as process:
        processes.wait_until(lambda: any(map(os.path.getsize, glob.glob("out/.*/.*"))))
        process.kill()
    assert glob.glob("out/**/*", recursive=True) == []
    assert "no record files" in processes.run(*TF1PIPE, "count", "out", status=1).stderr


def test_the_writer_uses_the_conventional_keys(here):
    jpeg = encoded(picture(1), "JPEG")
    with tf1pipe.Writer("a", class_names=["cat", "dog\n"]) as writer:
        writer.write({"image": picture(0), "label": 1, "name": "é", "weights": [0.5, 2], "flag": True})
        writer.write({"image": jpeg, "label": np.int32(0)})
        assert not os.path.exists("a")
    plain, slim = read_features("a")
    sizes = {"height": [12], "width": [16], "depth": [3], "image_raw/shape": [12, 16, 3], "image_raw/dtype": [b"uint8"]}
    extras = {"name": ["é".encode()], "weights": [0.5, 2], "flag": [1]}
    assert plain == {"image_raw": [picture(0).tobytes()], "label": [1], **sizes, **extras}
    sizes = {"image/height": [12], "image/width": [16], "image/channels": [3]}
    assert slim == {"image/encoded": [jpeg], "image/format": [b"jpeg"], "image/class/label": [0], **sizes}
    assert writer.paths == ["a"]


def test_a_writer_that_fails_leaves_nothing(here):
    with pytest.raises(tf1pipe.UsageError, match="'x' cannot be stored"), tf1pipe.Writer("a", shards=2) as writer:
        writer.write({"x": 1})
        writer.write({"x": {"nested": 1}})
    assert os.listdir(".") == []


NUMBERS = st.one_of(
    arrays.boolean_dtypes(), arrays.integer_dtypes(), arrays.unsigned_integer_dtypes(), arrays.floating_dtypes()
)


@given(st.data(), NUMBERS, NUMBERS, st.sampled_from(["none", "gzip", "zlib"]))
def test_what_is_written_is_read_back(tmp_path_factory, data, image_type, label_type, compression):
    images = data.draw(
        st.lists(arrays.arrays(image_type, arrays.array_shapes(min_dims=2, max_dims=4)), min_size=1, max_size=3)
    )
    labels = [data.draw(arrays.arrays(label_type, arrays.array_shapes(min_dims=2))) for _ in images]
    path = tmp_path_factory.mktemp("written") / "a"
    with tf1pipe.Writer(path, compression=compression) as writer:
        for image, label in zip(images, labels):
            writer.write({"image": image, "label": label, "extra": label})
    with tf1pipe.DirectReader(path) as records:
        found = [(record.image, record.label, record["extra"]) for record in records]
    assert len(found) == len(images) == len(read_payloads(path, compression.replace("none", "")))
    for values, expected in zip(found, zip(images, labels, labels)):
        for one, other in zip(values, expected):
            assert (one.shape, one.dtype.name) == (other.shape, other.dtype.name)
            np.testing.assert_array_equal(one, other)
