"""``convert --relabel``: which record a line means, and the list as people save it."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import tf1pipe
from tests.data import cifar, idx_bytes, lines, picture, read_features, read_payloads, write
from tests.tools.relabelling import RELABEL, animals, changes, edit, refusal, save

IN_PLACE = ["--relabel", "dump/labels.txt", "-o", "out"]
ROWS = [("1.jpg", 0), ("2.jpg", 2), ("3.jpg", 2), ("5.jpg", 1), ("6.jpg", 2)]
MENDED = {2: {"label": [2], "label_text": [b"eel"]}, 4: None}


def listed(form, rows=ROWS):
    return "".join(form.format(*row, at) for at, row in enumerate(rows))


@pytest.mark.parametrize(
    "flags", [[], ["--format", "npy"], ["--by-label"], ["--per-folder", 2], ["--by-label", "--per-folder", 4]]
)
def test_every_list_that_a_dump_writes(cli, flags):
    cli("dump", animals(), "-o", "dump", *flags)
    assert "changes no label" in cli("convert", "in", "--relabel", "dump", "-o", "same").err
    assert Path("same").read_bytes() == Path("in").read_bytes()
    edit({2: 2, 4: None}, to="dump/labels.txt")
    report = cli("convert", "in", *IN_PLACE).out
    assert changes() == MENDED
    assert report.splitlines()[1:] == [
        "Changed 1 label (record 2).",
        "Left out 1 record with no line (record 4).",
        "Kept 4 listed records unchanged.",
    ]
    shutil.move("dump/labels.txt", "list.txt")
    shutil.rmtree("dump")
    assert not cli(*RELABEL, "--overwrite", "-q").err
    assert changes() == MENDED


SAVED = {
    "windows": listed("{} {}\r\n"),
    "untidy": "\ufeff# checked\n\n" + listed("  {}   {} \n\n", ROWS[::-1]) + "# 4.jpg 0",
    "tabs": listed("{}\t{}\t\t\n") + "\t\t\t\n",
    "commas": "file,label\n" + listed("{},{}\n"),
    "title": "sep=;\nMy animals;\n;\nFile;Label\n" + listed('"{}";"{},0"\n'),
    "one cell": listed('"{} {}"\n'),
    "label first": "label,image,note\n" + listed("{1},{0},seen {2}\n"),
    "pandas": ",0,1\n" + listed("{2},{0},{1}.0\n"),
    "sorted header": listed("{},{}\n") + "file,label\n",
    "paths": listed("C:\\my data\\{} {}\n").upper(),
    "names": "1.jpg cat\n2.jpg Eel\n3.jpg 2\n5.jpg big dog\n6.jpg eel\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_list_as_people_save_it(cli, form):
    animals()
    save(SAVED[form], encoding="utf-16" if form == "tabs" else "utf-8")
    cli(*RELABEL)
    assert changes() == MENDED


def test_several_label_columns_need_a_choice(cli):
    animals()
    save("file,old label,new label\n" + listed("{},0,{}\n"))
    assert "--label-column" in refusal(cli, *RELABEL)
    assert "2 ('old label'), 3 ('new label')" in refusal(cli, *RELABEL, "--label-column", "class", status=2)
    cli(*RELABEL, "--label-column", "New Label")
    assert changes() == MENDED


@pytest.mark.parametrize(
    "line, message",
    [
        ("7.jpg 1", "(7.jpg): this record is unknown: the input has 6 records"),
        ("2.png 2", "(2.png): record 2 is repeated: line 2 names it too"),
        ("0.jpg 1", "names no record"),
        ("4.2.jpg 1", "names no record"),
        ("cat4.jpg 1", "names no record"),
        ("4 1", "names no record"),
        ("Total: five", "names no record"),
        ("4.jpg", "(4.jpg): it has no label"),
        ("4.jpg 1 2", "it has 2 labels, but the record holds 1"),
        ("4.jpg cow", "0 (cat), 1 (big dog), 2 (eel)"),
        ("4.jpg 9", "no class has the number 9"),
        ("4.jpg 1.5", "int64, which cannot hold '1.5'"),
        ("4.jpg " + "9" * 30, "cannot hold"),
        ('4.jpg "eel', "Check its quotes"),
        ("eel/4.jpg 0", "its folder is 'eel', but its label is 'cat'"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(cli, line, message):
    animals()
    save(listed("{} {}\n") + line)
    Path("out").write_bytes(Path("in").read_bytes())
    error = refusal(cli, *RELABEL, "--overwrite", "--skip-bad")
    assert "list.txt: line 6" in error and message in error


def test_a_first_line_is_not_passed_over_silently(cli):
    animals()
    for line in ("1jpg 0", "1 0", "l.jpg 0"):
        save(f"{line}\n2.jpg 1\n")
        assert f"line 1: {line!r} names no record" in refusal(cli, *RELABEL)
    save("file label\n")
    assert "no line names a record" in refusal(cli, *RELABEL)
    save("first cat\n" + listed("{} {}\n"))
    assert "line 1: 'first cat' is taken for a title" in cli(*RELABEL).err


def test_no_input_is_replaced(cli):
    cli("dump", animals(), "-o", "dump")
    edit({2: 2}, to="mine")
    os.link("in", "link")
    for output in ("in", "link", "mine"):
        assert "input" in refusal(cli, "convert", "in", "--relabel", "mine", "-o", output, "--overwrite", status=2)
    Path("names").write_text("cat\nbig dog\neel\n")
    os.rename("mine", "out.labels.txt")
    command = ["convert", "in", "--relabel", "out.labels.txt", "-o", "out.tfrecord", "--label-map", "names"]
    assert "out.labels.txt" in refusal(cli, *command, "--overwrite", status=2)


def test_numbers_run_over_all_files_and_a_manifest_holds_them_to_the_dump(cli):
    animals("a", [1, 2, 3]), animals("b", [4, 5, 6]), animals("other", [7, 8, 9])
    write("in", read_payloads("a") + read_payloads("b"))
    cli("dump", "a", "b", "-o", "dump")
    edit({2: 2, 4: None}, to="dump/labels.txt")
    for files in (["b", "a"], ["a"], ["a", "other"]):
        assert "this dump is not of these records" in refusal(cli, "convert", *files, *IN_PLACE)
    os.rename("b", "renamed")
    cli("convert", "a", "renamed", *IN_PLACE)
    assert changes() == MENDED
    assert "this dump is not of these records" in refusal(cli, "convert", "out", *IN_PLACE[:3], "twice")


def test_a_dump_of_some_records_leaves_the_others_alone(cli):
    cli("dump", animals(), "-o", "dump", "--records", "2-4")
    edit({1: 2, 3: None}, to="dump/labels.txt")
    assert "Kept 3 unlisted records unchanged (records 1,5-6)." in cli("convert", "in", *IN_PLACE).out
    assert changes() == MENDED

    shutil.copy("dump/labels.txt", "list.txt")
    assert "--keep-unlisted" in cli(*RELABEL, "--overwrite").err
    assert changes() == {**MENDED, 1: None, 5: None, 6: None}
    cli(*RELABEL, "--overwrite", "--keep-unlisted", "--exclude-records", 4)
    assert changes() == MENDED

    save("2.jpg 1\n6.jpg 0\n", "dump/labels.txt")
    assert "line 2 (6.jpg): record 6 is unknown" in refusal(cli, "convert", "in", *IN_PLACE, "--overwrite")


def test_a_record_that_cannot_be_read_keeps_its_number(cli):
    good = read_payloads(animals())
    write("in", [*good[:2], b"\xff not an example", *good[3:]])
    save(listed("{} {}\n"))
    assert "record 3" in refusal(cli, *RELABEL)
    cli(*RELABEL, "--skip-bad")
    assert [(one["id"], one["label"]) for one in read_features("out")] == [
        ([1], [0]),
        ([2], [2]),
        ([5], [1]),
        ([6], [2]),
    ]


def test_other_outputs_take_the_new_labels(cli):
    animals()
    save(listed("{} {}\n"))
    for flags in (["-o", "out.npz"], ["-o", "parts/x", "--shards", 2, "--encode", "png"]):
        cli(*RELABEL[:4], *flags)
    with np.load("out.npz") as arrays:
        for images, labels in (arrays["images"], arrays["labels"]), tf1pipe.load("parts"):
            assert np.array_equal(images, [picture(n) for n in (1, 2, 3, 5, 6)]) and labels.tolist() == [0, 2, 2, 1, 2]


@pytest.mark.parametrize("source", ["data_batch_1.bin", "a-images-idx3-ubyte"])
def test_cifar_and_idx_become_records(cli, source):
    images, labels = cifar("data_batch_1.bin", 4)
    Path("a-images-idx3-ubyte").write_bytes(idx_bytes(images[..., 0]))
    Path("a-labels-idx1-ubyte").write_bytes(idx_bytes(labels.ravel().astype(np.uint8)))
    cli("dump", source, "-o", "dump")
    edit({1: None, 3: 0}, to="dump/labels.txt")
    cli("convert", source, *IN_PLACE)
    cli("dump", "out", "-o", "again")
    assert lines("again/labels.txt") == ["1.jpg 0", "2.jpg 0", "3.jpg 4"]
    assert np.array_equal(tf1pipe.load("out")[0], tf1pipe.load(source)[0][1:])


def test_wrong_usage(cli):
    cli("dump", animals(), "-o", "dump")
    assert "Pass the files that were dumped" in refusal(cli, "convert", "dump", *IN_PLACE, status=2)
    assert "--relabel" in refusal(cli, "convert", "in", "--keep-unlisted", "-o", "out", status=2)
    assert "list.txt" in refusal(cli, *RELABEL)
