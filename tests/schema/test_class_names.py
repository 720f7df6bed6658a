import json
from pathlib import Path

import pytest

import tf1pipe
from tests.data import tutorial

pytestmark = pytest.mark.usefixtures("here")

TFDS = {"featuresDict": {"features": {"label": {"classLabel": {"names": ["x", "café", "a dog"]}}}}}
SIDECARS = {
    "labels.txt": "café\n\na dog\n",
    "classes.txt": "2:a dog\n1:café",
    "labels.csv": 'id;name\n1;"café"\n2;a dog\n',
    "map.pbtxt": "# ids\nitem { name: '/m/1' id: 1 display_name: \"café\" }\nitem {\n id: 2,\n name: 'a dog'\n}\n",
    "classes.csv": "Report,,\nremark,name,id,\nx,café,1.0,\n,a dog,2.0,\n",
    "labels.tsv": "1.0,café,\n2.0,a dog,\n",
    "label_map.json": '{"café": 1, "a dog": 2}',
    "features.json": json.dumps(TFDS),
}


def names(path="a", **options):
    with tf1pipe.DirectReader(path, **options) as records:
        return [name for record in records for name in record.label_names]


@pytest.mark.parametrize("name", SIDECARS)
@pytest.mark.parametrize(
    "encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-le", "\r")]
)
def test_a_file_beside_the_records(name, encoding, newline):
    Path(name).write_bytes(SIDECARS[name].replace("\n", newline).encode(encoding))
    assert names(tutorial("a", [2, 1])) == ["a dog", "café"]


def test_an_old_encoding_is_named():
    Path("names").write_bytes("café\nthé\n".encode("cp1252"))
    with pytest.warns(tf1pipe.DataWarning, match="Windows-1252"):
        assert names(tutorial("a", 2), label_map="names") == ["café", "thé"]


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-32", "utf-32-le"])
def test_wide_encodings_need_no_warning(encoding):
    Path("names").write_bytes("cat\n猫\n".encode(encoding))
    assert names(tutorial("a", 2), label_map="names") == ["cat", "猫"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("first", ["猫", "一"])  # the second has a zero byte, on the side that suggests the other order
def test_utf_16_whose_byte_order_cannot_be_told_is_refused(first, encoding):
    Path("names").write_bytes(f"{first}\ncat\ndog\n".encode(encoding))
    with pytest.raises(tf1pipe.DataError, match="Save it as UTF-8"):
        names(tutorial("a", 3), label_map="names")


def test_bytes_that_fit_no_encoding_get_a_warning():
    Path("names").write_bytes(b"cat\nd\x81g\n")
    with pytest.warns(tf1pipe.DataWarning, match="not UTF-8"):
        assert names(tutorial("a", 2), label_map="names")[0] == "cat"


def test_binary_data_is_refused():
    with pytest.raises(tf1pipe.DataError, match="not text in a known encoding"):
        names(tutorial("a", 2), label_map="a")


def test_a_label_map_may_leave_its_names_unquoted():
    Path("map.pbtxt").write_text("item { id: 1 name: cat }")
    assert names(tutorial("a", [1])) == ["cat"]


def test_ids_start_where_the_labels_do():
    Path("labels.txt").write_text("x\ny\nz\n")
    assert names(tutorial("a", [1] * 200 + [0]))[-2:] == ["y", "x"]
    assert names(tutorial("a", [1] * 200 + [3]))[-2:] == ["x", "z"]


def test_a_broken_file_is_a_warning_unless_it_was_asked_for():
    Path("map.pbtxt").write_text("item { id: 1 name: 'a }")
    with pytest.warns(tf1pipe.DataWarning, match="quote is not closed"):
        assert names(tutorial("a", [1])) == ["1"]
    with pytest.raises(tf1pipe.DataError, match="map.pbtxt"):
        names(label_map="map.pbtxt")


def test_a_dumps_own_list_is_no_label_map():
    Path("labels.txt").write_text("1.jpg 0\n2.jpg 1\n")
    assert names(tutorial("a", 2)) == ["0", "1"]
