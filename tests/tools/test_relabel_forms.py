"""``convert --relabel``: each way of storing a label."""

import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example as with_example
from hypothesis import given
from hypothesis import strategies as st

import tf1pipe
from tests.data import encoded, example, lines, picture, raw, tensor_bytes, write
from tests.tools.relabelling import RELABEL, changes, edit, labelled, refusal, save
from tf1pipe.files.text import quote_word
from tf1pipe.formats.example.splicing import replace_features
from tf1pipe.tools.convert.relabel.edited_list import EditedList


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def hot(at):
    return np.eye(4)[at].tolist()


# The three stored labels, the words for the second, what it is then, and the flags.
FORMS = {
    "integer": ([5, -1, 2**62 + 1], str(2**62 + 3), [2**62 + 3], []),
    "float": ([0.1, 1e-9, float("inf")], "-2.5", [-2.5], []),
    "text": (["007", "a b", 'x"y\n'], '"1e3"', [b"1e3"], []),
    "digits as text": (["1", "2", "3"], "3", [b"3"], []),
    "several": ([[1, 2], [3], [2, 2, 1]], "3 1 2", [3, 1, 2], []),
    "several to none": ([[1, 2], [3], []], "", [], []),
    "several texts": ([["a", "b c"], ["d"], ["e"]], 'a "b c"', [b"a", b"b c"], []),
    "one-hot": ([hot(0), hot(1), hot(2)], "0 0 0 1", hot(3), []),
    "one-hot by class": ([hot(0), hot(1), hot(2)], "3", hot(3), []),
    "raw": ([np.int32(n).tobytes() for n in (1, 2, 3)], "300", [np.int32(300).tobytes()], []),
    "big-endian": ([b"\0\1", b"\0\2", b"\0\3"], "258", [b"\1\2"], ["--label-dtype", ">u2"]),
    "tensor": ([tensor_bytes(np.int32(n)) for n in (1, 2, 3)], "3", None, []),
    "tensor of text": ([tensor_bytes(word) for word in ("cat", "dog", "eel")], "eel", [tensor_bytes("eel")], []),
    "numpy.save": ([npy(np.int16(n)) for n in (1, 2, 3)], "3", [npy(np.int16(3))], []),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_label_keeps_its_form(cli, form):
    labels, words, stored, flags = FORMS[form]
    cli("dump", labelled(labels), "-o", "dump", *flags)
    edit({2: words})
    cli(*RELABEL, *flags)
    found = changes()
    if stored is None:  # a tensor has several encodings
        from tensorflow.core.framework.tensor_pb2 import TensorProto
        from tensorflow.python.framework.tensor_util import MakeNdarray

        stored = found[2]["label"]
        value = MakeNdarray(TensorProto.FromString(stored[0]))
        assert (value.tolist(), value.dtype) == (int(words), np.int32)
    assert found == {2: {"label": stored}}


def test_what_a_spreadsheet_respells_is_no_change(cli):
    for labels, text in [
        (["007", "1.50", " a", "x;y"], '1.jpg,7\n2.jpg,1.5\n3.jpg,a\n4.jpg,"""x;y"""\n'),
        ([1 / 3, 2.0, 1e-7, 0.5], "1.jpg;0,333333\n2.jpg;2\n3.jpg;1,00E-07\n4.jpg;0,50\n"),
    ]:
        labelled(labels)
        save(text)
        assert "Changed 0 labels" in cli(*RELABEL, "--overwrite").out
        assert changes() == {}


def test_a_value_must_fit_the_stored_type(cli):
    labelled([b"\1", b"\2"])
    save("1.jpg 1\n2.jpg 256\n")
    assert "uint8, which cannot hold '256'" in refusal(cli, *RELABEL)


def test_class_text_comes_from_other_records_or_from_the_map(cli):
    labelled([0, 1, 1, 1], label_text=["cat", "dog", "cat", "dog"])
    save("1.jpg 1\n2.jpg eel\n3.jpg dog\n4.jpg 1\n")
    Path("names").write_text("0:cat\n1:dog\n5:eel\n")
    cli(*RELABEL, "--label-map", "names")
    assert changes() == {
        1: {"label": [1], "label_text": [b"dog"]},
        2: {"label": [5], "label_text": [b"eel"]},
        3: {"label_text": [b"dog"]},
    }


def test_doubts_are_named(cli):
    labelled([0, 1], coarse_label=[7, 8])
    save("1.jpg 10\n2.jpg 1\n")
    warnings = cli(*RELABEL).err
    assert "10 is a new label" in warnings and "'coarse_label' stays as it was" in warnings
    assert changes() == {1: {"label": [10]}}
    save("1.jpg 7\n2.jpg 7\n")
    cli(*RELABEL, "--label-key", "coarse_label", "--overwrite")
    assert changes() == {2: {"coarse_label": [7]}}


def test_each_object_keeps_its_box(cli):
    ids, texts = "image/object/class/label", "image/object/class/text"
    records = []
    for at, classes in enumerate([[1, 2, 1], [2], []]):
        record = {key: value for key, value in raw(picture(at), 0).items() if key != "label"}
        for side, value in [("ymin", 0.1), ("xmin", 0.2), ("ymax", 0.6), ("xmax", 0.7)]:
            record[f"image/object/bbox/{side}"] = [value] * len(classes)
        records.append({**record, ids: classes, texts: [["", "king", "pawn"][one] for one in classes]})
    cli("dump", write("in", records), "-o", "dump")
    for changed in ({1: "1 2"}, {2: ""}, {3: "1"}):
        edit(changed)
        assert "one for each object" in refusal(cli, *RELABEL)
    edit({1: "1 king 2"})
    cli(*RELABEL)
    assert changes() == {1: {ids: [1, 1, 2], texts: [b"king", b"king", b"pawn"]}}


def test_an_array_is_edited_in_its_file(cli):
    flags = ["--label-dtype", "float32", "--label-shape", "2,2"]
    cli("dump", labelled([np.full(4, n + 0.5, np.float32).tobytes() for n in range(3)]), "-o", "dump", *flags)
    command = ["convert", "in", "--relabel", "dump", "-o", "out", *flags]
    np.save("dump/2.label.npy", np.ones(3))
    assert "line 2 (2.jpg): its label is float64 of shape (3,)" in refusal(cli, *command)
    np.save("dump/2.label.npy", np.eye(2))
    cli(*command)
    assert changes() == {2: {"label": [np.eye(2, dtype=np.float32).tobytes()]}}
    edit({1: None})
    cli(*RELABEL, *flags, "--overwrite")
    assert changes() == {1: None}


def test_a_label_that_is_a_picture_can_only_be_dropped(cli):
    cli("dump", labelled([encoded(picture(n, (12, 16)) // 100) for n in range(3)]), "-o", "dump")
    edit({3: None}, to="dump/labels.txt")
    cli("convert", "in", "--relabel", "dump", "-o", "out")
    assert changes() == {3: None}
    np.save("dump/1.label.npy", np.load("dump/2.label.npy"))
    assert "cannot be stored" in refusal(cli, "convert", "in", "--relabel", "dump", "-o", "other")


def test_records_without_labels_can_only_be_dropped(cli):
    cli("dump", labelled([0, 1, 2]), "-o", "dump", "--label-key", "")
    edit({2: None})
    assert "--label-key ''" in refusal(cli, *RELABEL)
    cli(*RELABEL, "--label-key", "")
    assert changes() == {2: None}
    edit({2: 1})
    assert "the records have none" in refusal(cli, *RELABEL, "--label-key", "", "--overwrite")


def test_a_sequence_example_keeps_its_lists(cli):
    def record(at, labels):
        return example({"image": encoded(picture(at))}, {"label": labels, "time": [[0.5], [at]]})

    cli("dump", write("in", [record(0, [[1], [2]]), record(1, [[3], [1]])]), "-o", "dump")
    edit({2: "3"})
    assert "Keep their number" in refusal(cli, *RELABEL)
    edit({2: "2 3"})
    cli(*RELABEL)
    cli("dump", "out", "-o", "again")
    assert lines("again/labels.txt") == ["1.png 1 2", "2.png 2 3"]
    with tf1pipe.DirectReader("out") as records:
        assert [np.ravel(one.feature_lists["time"]).tolist() for one in records] == [[0.5, 0], [0.5, 1]]


@given(st.binary(max_size=300), st.binary(max_size=20000))
def test_every_other_byte_stays_as_its_writer_put_it(old, new):
    unpacked = b"\n\x0d\n\x0b\n\x01n\x12\x06\x1a\x04\x08\x01\x08\x02"  # n = [1, 2], one by one
    before, after = example({"z": 1}) + unpacked, example({"a": b"x"})
    changed = replace_features(before + example({"label": old}) + after, {"label": [new]}, {})
    assert changed == before + example({"label": new}) + after


@with_example(["|", "a|"])
@given(st.lists(st.text(max_size=6) | st.text("5.jpg\"'#,;|/\\ \t", max_size=6), max_size=3))
def test_any_text_that_a_dump_spells_is_read_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "list.txt"
    save(" ".join(["3.jpg", *map(quote_word, texts)]), path)
    assert EditedList(str(path), None).line_of(2).words == texts
