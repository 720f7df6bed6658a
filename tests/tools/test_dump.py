import json
import os
import pty
import sys
from pathlib import Path

import numpy as np
import pytest

import tf1pipe
from tests import processes
from tests.data import (
    ROOT,
    encoded,
    folder_bytes,
    frame_offsets,
    lines,
    manifest,
    opened,
    picture,
    raw,
    tutorial,
    write,
)
from tests.readers.cases import CASES, deep
from tf1pipe.tools.sample import sample_picture


@pytest.mark.parametrize("name", CASES)
def test_all_engines_write_the_same_bytes(cli, name):
    _, make, options = CASES[name]
    records, images, _ = zip(*map(make, range(17)))
    tf1pipe.infer_schema(write("a", records), **options).save("schema.json")
    flags = ["a", "--schema", "schema.json"]
    cli("dump", *flags, "-o", "direct")
    cli("dump", *flags, "-o", "queue", "--engine", "queue")
    cli("dump", *flags, "-o", "iterator", "--engine", "iterator", "--batch-size", 5)
    assert folder_bytes("direct") == folder_bytes("queue") == folder_bytes("iterator")
    assert [line.split(".")[0] for line in lines("direct/labels.txt")] == [str(n) for n in range(1, 18)]
    cli("dump", *flags, "-o", "exact", "--format", "npy")
    for number, image in enumerate(images, 1):
        assert np.array_equal(np.load(f"exact/{number}.npy"), image[0] if image.ndim == 4 else image)


@pytest.mark.parametrize("script", ["dump_queue.py", "dump_iterator.py"])
def test_the_scripts_dump_the_demo_without_log_noise(cli, script):
    environment = {name: value for name, value in os.environ.items() if name != "TF_CPP_MIN_LOG_LEVEL"}
    done = processes.run(sys.executable, ROOT / "scripts" / script, "--demo", "-o", "out", env=environment)
    assert done.stdout == "Wrote 20 records to out.\n"
    assert [line.split(",")[0] for line in done.stderr.splitlines()] == ["image: 'image_raw'", "label: 'label'"]
    assert lines("out/labels.txt") == [f"{n + 1}.jpg {n}" for n in range(20)]
    for label in range(20):
        assert np.abs(opened(f"out/{label + 1}.jpg").astype(int) - sample_picture(label)).mean() < 4
    cli("dump", "--demo", "-o", "direct")
    assert folder_bytes("out") == folder_bytes("direct")


def test_the_manifest(cli):
    tutorial("a", [5]), write("b", [{**raw(picture(n), n), "id": f"x{n}", "blob": bytes(9000)} for n in range(6, 30)])
    cli("dump", "a", "b", "-o", "out")
    offsets = frame_offsets(Path("b").read_bytes())
    for number, entry in enumerate(manifest("out")[1:], 2):
        features = {"depth": 3, "height": 12, "id": f"x{number + 4}", "label": number + 4, "width": 16}
        place = {"source": "b", "index": number - 2, "offset": offsets[number - 2]}
        named = {"file": f"{number}.jpg", "number": number, "label": number + 4, "job": entry["job"]}
        assert entry == {"format_version": 1, **named, **place, "features": features}


@pytest.mark.parametrize("files", [["."], ["part-*"], ["part@12"], sorted(f"part-{n}-of-12" for n in range(12))])
def test_folders_globs_and_shard_sets_come_in_natural_order(cli, files):
    for at in range(12):
        tutorial(f"part-{at}-of-12", [at], ["", "gzip", "zlib"][at % 3])
    Path("README.txt").write_text("These are not records, only a note.")
    cli("dump", *files, "-o", "out")
    assert lines("out/labels.txt") == [f"{n + 1}.jpg {n}" for n in range(12)]


@pytest.mark.parametrize(
    "label, words",
    [
        ([3, 3, 7], " 3 3 7"),
        ([], ""),
        (0.1, " 0.1"),
        ("cat", " cat"),
        ("7", ' "7"'),
        ('a "b"\n\u2028c', r' "a \"b\"\n\u2028c"'),
        (["a b", "c"], ' "a b" c'),
    ],
)
def test_label_lines(cli, label, words):
    cli("dump", write("a", [raw(picture(0), label)]), "-o", "out")
    assert lines("out/labels.txt") == [f"1.jpg{words}"]


def test_an_array_label_gets_a_file(cli):
    label = np.arange(6).reshape(2, 3)
    cli(
        "dump",
        write("a", [raw(picture(0), label.tobytes())]),
        "-o",
        "out",
        "--label-shape",
        "2,-1",
        "--label-dtype",
        "int64",
    )
    assert lines("out/labels.txt") == ["1.jpg 1.label.npy"] and np.array_equal(np.load("out/1.label.npy"), label)


def test_stored_pictures_are_copied_under_their_true_extension(cli):
    stored = [encoded(picture(0), "PNG"), encoded(picture(1), "JPEG")]
    cli("dump", write("a", [{"image/encoded": data, "image/format": "jpeg"} for data in stored]), "-o", "out")
    assert [Path("out", name).read_bytes() for name in lines("out/labels.txt")] == stored
    assert lines("out/labels.txt") == ["1.png", "2.jpg"]


@pytest.mark.parametrize(
    "image, name", [(picture(0, (12, 16, 4)), "1.png"), (deep(0, 1), "1.png"), (picture(0, (12, 16, 6)), "1.npy")]
)
def test_auto_loses_nothing_that_jpeg_cannot_hold(cli, image, name):
    cli("dump", write("a", [raw(image, 0)]), "-o", "out", "--dtype", image.dtype)
    found = np.load("out/1.npy") if name == "1.npy" else opened("out/1.png")
    assert lines("out/labels.txt") == [f"{name} 0"] and np.array_equal(np.atleast_3d(found), image)


@pytest.mark.parametrize("low, high", [(0, 1), (0, 255), (-1, 1)])
def test_floats_share_one_stated_range(cli, low, high):
    images = [picture(n) // 4 for n in range(70)] + [np.arange(576).reshape(12, 16, 3) * 255 // 575]
    write("a", [raw((image / 255 * (high - low) + low).astype("f4"), at) for at, image in enumerate(images)])
    assert f"{low} to {high} is scaled" in cli("dump", "a", "-o", "out", "--format", "png").err
    assert all(np.array_equal(opened(f"out/{at}.png"), image) for at, image in enumerate(images, 1))
    cli("dump", "a", "-o", "half", "--format", "png", "--range", f"{low},{(low + high) / 2}")
    assert np.array_equal(opened("half/1.png"), images[0] * 2)


def test_limit(cli):
    Path("a").write_bytes(Path(tutorial("a", 5)).read_bytes() + b"damage beyond the limit")
    for engine in ("direct", "queue", "iterator"):
        cli("dump", "a", "-o", engine, "--limit", 5, "--engine", engine, "--batch-size", 3)
        assert len(lines(f"{engine}/labels.txt")) == 5


def test_masks_boxes_and_further_pictures(cli):
    masks = [np.eye(12, 16, shift, np.uint8) for shift in (0, 2)]
    sides = {f"image/object/bbox/{side}": [0.25, 0.5] for side in ("ymin", "xmin", "ymax", "xmax")}
    objects = {"image/object/mask": [encoded(mask) for mask in masks], "image/object/class/label": [4, 4]}
    thumbnail = encoded(picture(1), "JPEG")
    cli(
        "dump",
        write("a", [{"image/encoded": encoded(picture(0)), "thumbnail": thumbnail, **sides, **objects}]),
        "-o",
        "out",
    )
    assert np.array_equal(opened("out/1.mask.png"), masks[0] + 2 * masks[1])
    assert manifest("out")[0]["boxes"][1] == {"ymin": 0.5, "xmin": 0.5, "ymax": 0.5, "xmax": 0.5}
    assert Path("out/1.thumbnail.jpg").read_bytes() == thumbnail


def test_a_palette_masks_indices_are_its_classes(cli):
    mask = encoded(picture(1), mode="P")
    cli(
        "dump",
        write("a", [{"image/encoded": encoded(picture(0)), "image/segmentation/class/encoded": mask}]),
        "-o",
        "out",
    )
    assert np.array_equal(opened("out/1.mask.png"), opened(mask))


def test_class_folders_stay_inside_the_dump(cli, here):
    labels = ["cat", "../../up", "/root", "", "a\nb", "..", "x" * 400]
    cli(
        "dump", write("a", [raw(picture(at), label) for at, label in enumerate(labels)]), "-o", "deep/out", "--by-label"
    )
    pictures = list(here.rglob("*.jpg"))
    assert len({path.parent for path in pictures}) == 7 and {path.parent.parent for path in pictures} == {
        here / "deep/out"
    }
    assert lines("deep/out/labels.txt")[0] == "cat/1.jpg cat"


def test_per_folder(cli):
    cli("dump", tutorial("a", 25), "-o", "out", "--per-folder", 10)
    assert [len(os.listdir(f"out/0000{at}")) for at in range(3)] == [10, 10, 5]
    assert lines("out/labels.txt")[10] == "00001/11.jpg 10"


def test_overwrite_removes_only_what_a_dump_wrote(cli):
    cli("dump", tutorial("a", 5), "-o", "out", "--by-label")
    Path("out/notes.txt").write_text("mine"), Path("out/99.jpg").write_text("mine too")
    before = folder_bytes("out")
    assert "--overwrite" in cli("dump", "a", "-o", "out", status=2).err and folder_bytes("out") == before
    cli("dump", tutorial("b", 2), "-o", "out", "--overwrite")
    assert sorted(os.listdir("out")) == ["1.jpg", "2.jpg", "99.jpg", "labels.txt", "manifest.jsonl", "notes.txt"]


def test_a_strangers_file_is_never_replaced(cli):
    os.mkdir("out"), Path("out/2.jpg").write_text("mine")
    assert "in the way" in cli("dump", tutorial("a", 3), "-o", "out", "--overwrite", status=1).err
    assert Path("out/2.jpg").read_text() == "mine"


def test_an_edited_manifest_cannot_remove_files_elsewhere(cli):
    cli("dump", tutorial("a", 1), "-o", "out")
    Path("1.jpg").write_text("mine")
    Path("out/manifest.jsonl").write_text(json.dumps({**manifest("out")[0], "other_files": ["../1.jpg"]}) + "\n")
    cli("dump", "a", "-o", "out", "--overwrite")
    assert Path("1.jpg").exists()


def test_quiet_prints_nothing_and_a_terminal_gets_a_bar(cli):
    assert cli("dump", tutorial("a", 3), "-o", "quiet", "--quiet")[1:] == ("", "")
    ours, theirs = pty.openpty()
    with processes.start(*processes.TF1PIPE, "dump", "a", "-o", "out", stderr=theirs) as process:
        assert process.wait(60) == 0
    assert b"%|" in os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
