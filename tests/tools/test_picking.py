"""``--records``, ``--exclude-records`` and ``--label`` on the commands that take them, and on ``load``."""

import json
from pathlib import Path

import numpy as np
import pytest

import tf1pipe
from tests.data import cifar, encoded, folder_bytes, lines, manifest, opened, picture, raw, read_payloads, write
from tf1pipe.parallel import ranges, workers
from tf1pipe.tools.dump import job
from tf1pipe.tools.dump.folder import Folder

CHOICES = [
    (["--records", "1-5"], [1, 2, 3, 4, 5]),
    (["--records", "28-,7", "--records", "14-17", "--exclude-records", "15"], [7, 14, 16, 17, 28, 29, 30]),
    (["--label", "dog", "--exclude-records", "5-20"], [2, 23, 26, 29]),
    (["--label", "0", "--label", "eel", "--records", "9-", "--limit", "6"], [9, 10, 12, 13, 15, 16]),
]


@pytest.fixture
def records(here):
    """Two files of 15 records. Record n, from 1, holds ``picture(n)``; the classes take turns."""
    Path("labels.txt").write_text("cat\ndog\neel\n")
    made = [{**raw(picture(n), (n - 1) % 3), "id": n} for n in range(1, 31)]
    write("a", made[:15])
    write("b", made[15:])
    return made


def assert_holds(folder, numbers):
    assert lines(f"{folder}/labels.txt") == [f"{n}.png {(n - 1) % 3}" for n in numbers]
    assert [entry["features"]["id"] for entry in manifest(folder)] == numbers
    assert all(np.array_equal(opened(f"{folder}/{n}.png"), picture(n)) for n in numbers)
    assert len(folder_bytes(folder)) == len(numbers) + 2


@pytest.mark.parametrize("flags, numbers", CHOICES)
@pytest.mark.parametrize("engine", ["direct", "queue", "iterator"])
def test_a_dumped_picture_keeps_its_number(cli, records, engine, flags, numbers):
    for name, batches in (("single", []), ("batched", ["--batch-size", 4])):
        assert not cli("dump", "a", "b", "-o", name, "-q", "--format", "png", "--engine", engine, *flags, *batches).err
        assert_holds(name, numbers)


def test_a_pool_dumps_the_same_records(cli, records, monkeypatch):
    monkeypatch.setattr(workers, "POOL_BYTES", 0)
    monkeypatch.setattr(ranges, "SMALLEST", 3000)
    monkeypatch.setattr(job, "_FEW_RECORDS", 0)
    flags = ["--records", "3-27", "--exclude-records", "6-19", "--label", "dog", "--label", "eel"]
    cli("dump", "a", "b", "-o", "out", "--format", "png", "--jobs", 2, *flags)
    assert_holds("out", [3, 5, 20, 21, 23, 24, 26, 27])


def test_a_stopped_dump_resumes_with_its_own_selection_alone(cli, records, monkeypatch):
    command = ["dump", "a", "b", "-o", "out", "--format", "png", "--label", "dog", "--limit", 7]
    append = Folder.append

    def interrupted(folder, page):
        append(folder, page)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("tf1pipe.tools.dump.pages._PAGE_RECORDS", 3)
        patch.setattr(Folder, "append", interrupted)
        cli(*command, "--records", "4-", status=130)
    for other in ([], ["--records", "3-"], ["--records", "4-", "--label", "cat"], ["--exclude-records", "1-3"]):
        assert "other options" in cli(*command, *other, "--resume", status=2).err
    for _ in "stopped", "finished":
        cli(*command, "--records", "4,5-", "--resume")
        assert_holds("out", [5, 8, 11, 14, 17, 20, 23])


def test_a_bad_record_matters_only_if_it_is_chosen(cli, records):
    records[4]["image_raw"] = b"short"
    write("a", records)
    dump = ["dump", "a", "--format", "png", "--shape", "12,16,3", "--records", "2-6", "-o"]
    assert "record 5" in cli(*dump, "stopped", status=1).err
    assert "skipped 1 bad record" in cli(*dump, "skipped", "--skip-bad").out
    assert not cli(*dump, "excluded", "--exclude-records", 5, "-q").err
    assert not cli(*dump, "eels", "--label", "eel", "-q").err
    assert_holds("skipped", [2, 3, 4, 6])
    assert_holds("excluded", [2, 3, 4, 6])
    assert_holds("eels", [3, 6])


def test_folders_and_the_range_go_by_the_chosen_records(cli, here):
    write("a", [raw(picture(n).astype(np.float32) * (1000 if n == 2 else 1 / 255), n) for n in range(5)])
    flags = ["--dtype", "float32", "--exclude-records", "1,3", "--per-folder", 2]
    assert "0 to 1 is scaled" in cli("dump", "a", "-o", "out", *flags).err
    assert lines("out/labels.txt") == ["00000/2.jpg 1", "00001/4.jpg 3", "00002/5.jpg 4"]


@pytest.mark.parametrize("flags, numbers", CHOICES)
def test_cat(cli, records, flags, numbers):
    assert [json.loads(line)["id"] for line in cli("cat", "a", "b", *flags).out.splitlines()] == [[n] for n in numbers]


@pytest.mark.parametrize("flags, numbers", CHOICES[:3])
def test_convert_copies_the_chosen_records_byte_for_byte(cli, records, flags, numbers):
    stored = read_payloads("a") + read_payloads("b")
    cli("convert", "a", "b", "-o", "out.tfrecord", *flags)
    assert read_payloads("out.tfrecord") == [stored[n - 1] for n in numbers]
    cli("convert", "a", "b", "-o", "out.npz", *flags)
    with np.load("out.npz") as arrays:
        assert np.array_equal(arrays["images"], [picture(n) for n in numbers])
        assert arrays["labels"].tolist() == [(n - 1) % 3 for n in numbers]


def test_convert_and_cat_get_past_a_record_that_is_no_example(cli, records):
    stored = read_payloads("a")
    write("a", [*stored[:4], b"\xff", *stored[5:]])
    assert "--exclude-records 5" in cli("cat", "a", "--label", "dog", status=1).err
    assert "record 5" in cli("convert", "a", "--label", "dog", "-o", "out", status=1).err
    cli("convert", "a", "--exclude-records", 5, "-o", "out")
    assert read_payloads("out") == stored[:4] + stored[5:]


@pytest.mark.parametrize("source", [["data_batch_1.bin"], ["data_batch_1.bin", "--engine", "queue"], ["in.npz"]])
def test_convert_chooses_among_other_sources(cli, source):
    images, labels = cifar("data_batch_1.bin", 14)
    np.savez("in.npz", images=images, labels=labels.ravel())
    assert "has 14 records" in cli("convert", *source, "-o", "out", "--records", "2,15", status=1).err
    assert "labels 0, 1, 2" in cli("convert", *source, "-o", "out", "--label", "cow", status=1).err
    assert not Path("out").exists()
    cli("convert", *source, "-o", "out", "--records", "2-13", "--exclude-records", 3, "--label", 7, "--label", 0)
    assert np.array_equal(tf1pipe.load("out")[0], images[[1, 11, 12]])


@pytest.mark.parametrize("command", [["dump", "-o", "out"], ["convert", "-o", "out"], ["cat"]])
def test_what_the_files_lack_stops_a_command_before_it_writes(cli, records, command):
    for flags, message in [
        (["--records", "3,31"], "the 2 files have 30 records"),
        (["--exclude-records", "40-50"], "the 2 files have 30 records"),
        (["--label", "cow"], "0 (cat), 1 (dog), 2 (eel)"),
    ]:
        result = cli(*command, "a", "b", *flags, status=1)
        assert message in result.err and not result.out and not Path("out").exists()


@pytest.mark.parametrize(
    "options, positions",
    [
        ({"records": [29, 0, 14, 15]}, [0, 14, 15, 29]),
        ({"records": np.int64(7)}, [7]),
        ({"records": range(3, 30, 9), "exclude_records": [12]}, [3, 21]),
        ({"label": "eel", "limit": 3, "exclude_records": []}, [2, 5, 8]),
        ({"label": [0, "dog"], "records": range(13, 18)}, [13, 15, 16]),
    ],
)
def test_load(records, options, positions):
    images, labels = tf1pipe.load(["a", "b"], **options)
    assert np.array_equal(images, [picture(at + 1) for at in positions])
    assert labels.tolist() == [at % 3 for at in positions]


def test_load_decodes_no_other_picture_and_says_what_there_is(here):
    pictures = [encoded(picture(n)) for n in range(4)]
    pictures[2] = pictures[2][:60]
    write("a", [{"image": data, "label": name} for data, name in zip(pictures, ["cat", "big dog", "eel", "cat"])])
    images, labels = tf1pipe.load("a", label=["cat", "big dog"])
    assert np.array_equal(images, [picture(n) for n in (0, 1, 3)]) and labels.tolist() == ["cat", "big dog", "cat"]
    with pytest.raises(tf1pipe.DataError, match="position 4 in Python.*it has 4 records"):
        tf1pipe.load("a", records=4)
    with pytest.raises(tf1pipe.DataError, match="big dog, cat, eel"):
        tf1pipe.load("a", label="cow")
