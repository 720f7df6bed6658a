"""What ``show`` says that it leaves out, counts and finds wrong. A page is read here as it is without a script."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

import tf1pipe
from tests.data import CORPUS, encoded, frame_offsets, needs_corpus, picture, raw, tutorial, write
from tests.processes import peak_memory
from tests.tools.shown import GOOD, HOSTILE, Page, detection
from tf1pipe.tools.show import census, choosing, legend
from tf1pipe.tools.show.commands import Commands


def labelled(path, labels):
    return write(path, [raw(picture(at), label) for at, label in enumerate(labels)])


def paste(cli, command):
    """Runs the command as bash reads it, and gives the page that it wrote."""
    script = b"tf1pipe() { printf '%s\\0' \"$@\"; }; " + command.encode()
    printed = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, check=True, timeout=60).stdout
    words = [os.fsdecode(word) for word in printed.split(b"\0")[:-1]]
    cli(*words)
    return Page(words[-1])


@pytest.mark.parametrize(
    "flags, drawn, reasons",
    [
        ("", 30, []),
        ("--limit 7", 7, ["23 records are past the limit of 7"]),
        ("--sample 4 --seed 3", 4, ["26 records are not in the random sample (--sample 4 --seed 3)"]),
        ("--records 3,11-15", 6, ["24 records are left out by the filter --records 3,11-15."]),
        (
            "--exclude-records 1-6 --label 2 --sample 5 --limit 4",
            4,
            [
                "6 records are left out by the filter --exclude-records 1-6.",
                "16 records are left out by the filter --label 2.",
                "3 records are not in the random sample",
                "1 record is past the limit of 4",
            ],
        ),
    ],
)
def test_the_page_and_the_terminal_account_for_every_record(cli, flags, drawn, reasons):
    said = cli("show", labelled("a", [at % 3 for at in range(30)]), "-o", "a.html", *flags.split()).out
    page = Page("a.html")
    assert f"{drawn} of 30 records" in page.text and len(page.numbers) == drawn
    assert len(page.texts(".reasons li")) == len(reasons) and all(reason in page.text for reason in reasons)
    assert all(reason in said for reason in reasons) and (f"{drawn} of 30 records" in said) == bool(reasons)
    assert page.counts == {"0": 10, "1": 10, "2": 10}


def test_counts_cover_every_file_with_its_own_names(cli):
    for folder, names in ("x", "cat\ndog\nyak"), ("y", "dog\ncat\nyak"):
        os.mkdir(folder), Path(folder, "labels.txt").write_text(names)
        labelled(f"{folder}/a", [0, 0, 0, 1] if folder == "x" else [0, 1, 1])
    cli("show", "x/a", "y/a", "--limit", 1, "-o", "a.html")
    page = Page("a.html")
    assert page.counts == {"cat": 5, "dog": 2} and "1 class in no counted record yak" in page.text
    assert "1 class is not on this page." in page.texts("header p")
    assert paste(cli, page.commands["dog"]).numbers == [4, 5]


@pytest.mark.parametrize("spoilt", ["image/encoded", "label"])
def test_only_what_is_drawn_is_decoded(cli, spoilt):
    """Each later record has a JPEG with a sound header and no end, which only decoding can find."""
    records = [
        {"image/encoded": encoded(picture(at), "JPEG"), "label": encoded(picture(at), "JPEG")} for at in range(9)
    ]
    for record in records[2:]:
        record[spoilt] = record[spoilt][:-20]
    said = cli("show", write("a", records), "--label-key", "label", "--limit", 2, "-o", "a.html").out
    assert "2 of 9 records" in said and "bad" not in said
    assert "record 3" in cli("show", "a", "--label-key", "label", "--limit", 3, "-o", "a.html", status=1).err


def test_memory_does_not_grow_with_the_records_counted(here):
    peaks = []
    for count in 8_000, 80_000:
        some = Path(write("a", [raw(picture(at, (32, 32, 1)), at) for at in range(100)])).read_bytes()
        Path("a").write_bytes(some * (count // 100) * 3)
        peaks.append(peak_memory("show", "a", "--limit", "5", "-o", "a.html"))
        assert f"5 of {3 * count:,} records" in Page("a.html").text
    assert peaks[1] < peaks[0] + 10_000


def test_the_command_for_an_absent_class_shows_it(cli):
    names = ["first", "it's $HOME `x`", "-dash", "two\nlines", "--", "ü !", HOSTILE, "../up"]
    records = [{"pixels": picture(at).tobytes(), "kind": name, "label": 0} for at, name in enumerate(names)]
    flags = ["--image-key", "pixels", "--shape", "-1,16,3", "--label-key", "kind", "--bgr", "--range", "-5,300"]
    cli("show", write("./-my data", records), *flags, "--records", 1, "-o", "my page.html")
    commands = Page("my page.html").commands
    pages = [paste(cli, command) for command in commands.values()]
    assert sorted(page.numbers for page in pages) == [[number] for number in range(2, len(names) + 1)]
    cli("show", "./-my data", *flags, "--records", 3, "-o", "same.html")
    assert paste(cli, commands["-dash"]).pictures == Page("same.html").pictures
    assert Page("my page.html").numbers == [1]


def segmented(at, classes):
    mask = np.zeros((16, 16), np.uint8)
    mask[0, : len(classes)] = classes
    return {"image": encoded(picture(at, (16, 16, 3))), "mask": encoded(mask)}


def test_classes_in_masks_are_counted_beyond_the_page(cli):
    write("a", [segmented(at, classes) for at, classes in enumerate([[1], [1, 2], [], [2, 2, 7], [1]])])
    cli("show", "a", "--limit", 1, "-o", "a.html")
    page = Page("a.html")
    assert page.counts == {"mask 1": 3, "mask 2": 2, "mask 7": 1}
    assert paste(cli, page.commands["mask 2"]).numbers == [2, 4]


def test_a_mask_that_cannot_be_counted_is_named(cli):
    records = [segmented(at, [1]) for at in range(4)]
    records[2]["mask"] = records[2]["mask"][:-30]
    assert "record 3" in cli("show", write("a", records), "--limit", 1, "-o", "a.html", "-q").err
    assert Page("a.html").counts == {"mask 1": 3} and "1 mask that cannot be read" in Page("a.html").text


def test_commands_hold_no_credentials():
    flags = [("--label-map", "https://me:secret@example.org/names.txt"), ("--label-key", "")]
    commands = Commands.of(["https://example.org/a?Signature=secret", "-b"], flags, "a.html", None)
    expected = "tf1pipe show https://example.org/a ./-b --label-map https://example.org/names.txt --label-key ''"
    assert commands.start == expected and commands.lacks_credentials


def test_a_long_list_of_files_is_not_repeated_for_each_class(cli, monkeypatch):
    monkeypatch.setattr(legend, "_MOST_REPEATED", 20)
    cli("show", tutorial("a", 4), "--limit", 1, "-o", "a.html")
    page = Page("a.html")
    (start,) = page.texts("aside p code")
    assert paste(cli, f"{start} {page.commands['2']}").numbers == [3]


def test_too_many_classes_are_said_to_be(cli, monkeypatch):
    monkeypatch.setattr(census, "MOST_CLASSES", 3)
    cli("show", labelled("a", [0, 1, 2, 3, 4, 0]), "--limit", 1, "-o", "a.html")
    assert Page("a.html").counts == {"0": 2, "1": 1, "2": 1} and "Only the first" in Page("a.html").text


def test_damage_past_the_drawn_records_is_stated(cli):
    data = Path(tutorial("a", 10)).read_bytes()
    Path("a").write_bytes(data[: frame_offsets(data)[8] + 20])
    assert "record 9" in cli("show", "a", "--limit", 3, "-o", "a.html", "-q").err
    page = Page("a.html")
    assert "3 of at least 8 records" in page.text and "ends at damage" in page.text
    assert paste(cli, page.commands["7"]).numbers == [8]
    assert "record 9" in cli("show", "a", "-o", "b.html", status=1).err


def test_bad_records_stop_only_a_show_that_wants_them(cli):
    records = [{"image/encoded": encoded(picture(at)), "label": at} for at in range(8)]
    records[4]["image/encoded"] = b"no picture"
    records[6]["image/encoded"] = records[6]["image/encoded"][:-40]  # its header is sound
    write("a", records)
    assert "record 5" in cli("show", "a", "-o", "a.html", status=1).err
    assert "1 record is skipped as bad: a, record 5" in cli("show", "a", "--limit", 4, "-o", "a.html").out
    assert paste(cli, Page("a.html").commands["7"]).numbers == [8]
    cli("show", "a", "--skip-bad", "-o", "a.html")
    assert Page("a.html").numbers == [1, 2, 3, 4, 6, 8]
    assert "6 of 8 records 2 records are skipped as bad" in Page("a.html").text
    assert "was bad" in cli("show", "a", "--skip-bad", "--records", 7, "-o", "a.html", status=1).err


def test_a_grid_and_a_quick_page_stop_reading_a_large_set(cli, monkeypatch):
    monkeypatch.setattr(choosing, "_LEAST_COST", 4 << 20)
    files = [tutorial(name, range(10 * at, 10 * at + 10)) for at, name in enumerate("abc")]
    for flags in ["-o", "a.png"], ["-o", "a.html", "--quick"]:
        assert "2 of at least 20 records" in cli("show", *files, "--limit", 2, *flags).out
    assert "among the 20 that were counted" in Page("a.html").text
    assert "2 of 30 records" in cli("show", *files, "--limit", 2, "-o", "a.html").out


def test_a_sample_is_the_one_that_the_releases_drew(cli):
    cli("show", tutorial("a", 50), "--sample", 4, "--seed", 1, "-o", "a.html")
    assert Page("a.html").numbers == [3, 17, 38, 42]


def test_labels_that_are_quantities_are_shown_but_not_counted(cli):
    cli("show", labelled("a", [at / 8 for at in range(1, 150)]), "--limit", 2, "-o", "a.html")
    page = Page("a.html")
    assert page.texts("figcaption") == ["#1 label 0.125", "#2 label 0.25"]
    assert page.counts == {} and "The labels are quantities" in page.text


def test_a_sequence_keeps_its_order_and_objects_are_counted(cli):
    cli("show", labelled("a", [[7, 4, 7, 6], [1, 1, 2, 1]]), "-o", "a.html")
    assert Page("a.html").texts("figcaption") == ["#1 label 7, 4, 7, 6", "#2 label 1, 1, 2, 1"]
    assert Page("a.html").counts["7"] == 1 and "object" not in Page("a.html").text
    cli("show", write("b", [detection(0, [(1, "cat", GOOD), (2, "dog", GOOD), (1, "cat", GOOD)])]), "-o", "b.html")
    assert Page("b.html").texts("figcaption") == ["#1 2 x cat, dog"] and "2 objects in all" in Page("b.html").text
    cli("show", labelled("c", [bytes([7, 4, 7, 6])]), "--label-dtype", "uint8", "-o", "c.html")
    assert Page("c.html").texts("figcaption") == ["#1 label [7, 4, 7, 6]"]


@pytest.mark.parametrize(
    "box, says",
    [
        ((0.6, 0.2, 0.2, 0.7), "is reversed"),
        ((0.2, 0.2, 0.6, 1.4), "lies outside"),
        ((2.0, 2.0, 9.0, 9.0), "is it in pixels?"),
        ((0.2, float("nan"), 0.6, float("inf")), "not a number"),
    ],
)
def test_unsound_boxes_are_marked_and_found_beyond_the_page(cli, box, says):
    write("a", [detection(at, [(1, "cat", GOOD), (1, "cat", box if at in (1, 5) else GOOD)]) for at in range(6)])
    assert "pass --records 2,6" in cli("show", "a", "--limit", 3, "-o", "a.html").err
    page = Page("a.html")
    assert list(page.faults) == [2] and re.match(rf"box 2 .*{re.escape(says)}", page.faults[2])
    assert len(page.texts(".box.faulty")) == 1
    assert list(paste(cli, *page.texts("header code")).faults) == [2, 6]
    red = [(np.array(tf1pipe.show("a", records=at)) == (255, 0, 0)).all(axis=2).any() for at in (0, 1)]
    assert red == [False, True]


def test_boxes_in_pixels_are_judged_by_the_stored_size(cli):
    boxes = [(100.0, 100.0, 500.0, 1800.0), (100.0, 100.0, 700.0, 1800.0)]
    write("a", [detection(at, [(1, "cat", box)], shape=(600, 2000)) for at, box in enumerate(boxes)])
    cli("show", "a", "-o", "a.html")
    assert list(Page("a.html").faults) == [2]
    assert "--x:0.0500;--y:0.1667;--w:0.8500;--h:0.6667" in Path("a.html").read_text()


def test_boxes_without_a_label_each_are_marked(cli):
    records = [detection(at, [(1, "cat", GOOD)] * 2) for at in range(3)]
    records[1].update({"image/object/class/label": [1], "image/object/class/text": ["cat"]})
    cli("show", write("a", records), "-o", "a.html")
    assert Page("a.html").faults == {2: "it has 2 boxes, but 1 label."}


CAT_AND_DOG = "item { id: 1 name: 'cat' }\nitem { id: 2 name: 'dog' }"


@pytest.mark.parametrize(
    "pairs, label_map, wrong",
    [
        ("1cat 1cat 2dog 2dog 1dog", None, [5]),
        ("1dog 1cat 1cat 2dog", None, [1]),
        ("1cat 1dog", None, [1, 2]),
        ("2dog 2dog 2dog 0dog", None, [4]),
        ("1crane 2crane 1crane 2crane", None, []),
        ("1a 1b 1c 1d", None, []),
        ("1cat 1Cat 1cat 1CAT", None, []),
        ("1cat " * 4 + "1dog " * 3 + "1emu " * 2, None, [5, 6, 7, 8, 9]),
        ("1crane " * 9 + "2crane 3cat 4dog " * 3, None, []),
        ("1dog 1dog 1cat 2dog", CAT_AND_DOG, [1, 2]),
        ("2cat 1dog", CAT_AND_DOG, [1, 2]),
        ("1cat 2yak 3emu", CAT_AND_DOG, [2]),
        ("1Cat 2dog 1cat 1cat", CAT_AND_DOG, []),
        ("1cat 2dog", "item { id: 1 name: 'n021' }\nitem { id: 2 name: 'n020' }", []),
        ("1cat 2dog 1m5", "item { id: 1 name: 'm5' display_name: 'cat' }\nitem { id: 2 name: 'dog' }", []),
    ],
)
def test_an_id_that_disagrees_with_its_text(cli, pairs, label_map, wrong):
    write("a", [detection(at, [(int(pair[0]), pair[1:], GOOD)]) for at, pair in enumerate(pairs.split())])
    if label_map:
        Path("label_map.pbtxt").write_text(label_map)
    said = cli("show", "a", "-o", "a.html").err
    assert list(Page("a.html").faults) == wrong and ("has the text" in said) == bool(wrong)
    assert len(Page("a.html").texts(".box.faulty")) == len(wrong)


def test_one_wrong_text_does_not_become_a_saved_schemas_name(cli):
    write("a", [detection(at, [(1, text, GOOD)]) for at, text in enumerate(["cat", "cat", "dog"])])
    tf1pipe.infer_schema("a").save("schema.json")
    cli("show", "a", "--schema", "schema.json", "-o", "a.html")
    assert Page("a.html").faults == {3: "class id 1 has the text 'dog', but the schema calls it 'cat'."}


@needs_corpus
@pytest.mark.parametrize("name", ["roboflow-chess/pieces.tfrecord", "inception-food/train-01-of-04.tfrecord"])
def test_sound_public_files_have_no_fault(cli, name):
    assert "warning" not in cli("show", CORPUS / name, "--limit", 2, "-o", "a.html").err
    name, command = Page("a.html").commands.popitem()
    assert name in shlex.split(command) and len(paste(cli, command).numbers) == Page("a.html").counts[name]
