"""The kinds of source."""

import gzip
import io
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import tf1pipe
from tests import processes
from tests.data import (
    ROOT,
    cifar,
    encoded,
    example,
    folder_bytes,
    idx_bytes,
    lines,
    opened,
    picture,
    raw,
    read_features,
    read_payloads,
    tutorial,
    write,
)


def stored(path="out"):
    """The pictures and labels of raw records, as old TensorFlow code reads them."""
    records = read_features(path)
    shapes = [one["height"] + one["width"] + one["depth"] for one in records]
    images = [np.frombuffer(one["image_raw"][0], np.uint8).reshape(shape) for one, shape in zip(records, shapes)]
    return np.array(images), [one["label"][0] for one in records]


def put(path, data):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)


@pytest.mark.parametrize("label_bytes, names", [(1, "batches.meta.txt"), (2, "fine_label_names.txt")])
def test_cifar(cli, label_bytes, names):
    put(f"in/{names}", "".join(f"name{at}\r\n" for at in range(10**label_bytes)).encode() + b"\r\n")
    parts = [cifar(f"in/data_batch_{at}.bin", 100, label_bytes, 100 * at) for at in (1, 2, 10)]
    images, labels = map(np.concatenate, zip(*parts))
    cli("convert", "in", "-o", "out")
    assert np.array_equal(stored()[0], images) and stored()[1] == labels[:, -1].tolist()
    assert [one.get("coarse_label") for one in read_features("out")] == [list(row[:-1]) or None for row in labels]
    assert tf1pipe.infer_schema("out").class_names[9] == "name9"
    cli("convert", "in", "-o", "graph", "--engine", "queue")
    assert Path("graph").read_bytes() == Path("out").read_bytes()


def test_the_cifar_script(python, here):
    images, labels = cifar("test_batch.bin", 130)
    processes.run(python, ROOT / "scripts/cifar_to_tfrecords.py", "test_batch.bin", "-o", "out")
    assert np.array_equal(stored()[0], images) and stored()[1] == labels[:, 0].tolist()


@pytest.mark.parametrize("engine", ["direct", "queue"])
def test_another_fixed_layout(cli, engine):
    put("in", b"head" + b"".join(bytes([n + 200]) + picture(n).tobytes() for n in range(3)))
    cli("convert", "in", "-o", "out", "--from", "fixed", "--shape", "12,16,3", "--header-bytes", 4, "--engine", engine)
    assert np.array_equal(stored()[0], [picture(n) for n in range(3)]) and stored()[1] == [200, 201, 202]


@pytest.mark.parametrize("engine", ["direct", "queue"])
def test_what_is_not_whole_cifar(cli, engine):
    cifar("a.bin", 3), put("a.bin", Path("a.bin").read_bytes() + b"extra"), tutorial("b.bin", 3)
    assert (
        "a.bin, record 4 (byte 9219): 5 bytes are left"
        in cli("convert", "a.bin", "-o", "out", "--engine", engine, status=1).err
    )
    assert (
        "b.bin: this is a TFRecord"
        in cli("convert", "b.bin", "-o", "out", "--from", "cifar10", "--engine", engine, status=1).err
    )
    assert sorted(os.listdir(".")) == ["a.bin", "b.bin"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
def test_idx(cli, pack, dtype):
    images = np.array([picture(n, (12, 16)) for n in range(5)]).astype(dtype)
    put("x", pack(idx_bytes(images))), put("y", pack(idx_bytes(np.arange(5, dtype="u1"))))
    cli("convert", "y", "x", "-o", "out")
    found, labels = tf1pipe.load("out")
    assert np.array_equal(found, images) and found.dtype == dtype and labels.tolist() == [0, 1, 2, 3, 4]
    put("y", pack(idx_bytes(np.arange(4, dtype="u1"))))
    assert "x: it holds 5 pictures, but y holds 4 labels" in cli("convert", "x", "y", "-o", "bad", status=1).err


def test_class_folders_as_people_have_them(cli):
    jpeg = encoded(picture(0), "JPEG")
    put("in/chat noir/é.JPG", jpeg), put("in/chat noir/.DS_Store", b"x"), put("in/chat noir/Thumbs.db", b"x")
    put("in/猫/10.bmp", encoded(picture(2, (9, 7)), "BMP")), put("in/猫/2.PNG", encoded(picture(1, (5, 5, 4))))
    assert "Thumbs.db" in cli("convert", "in", "-o", "out").err
    records = read_features("out")
    assert [one["image/class/label"] + one["image/format"] for one in records] == [
        [0, b"jpeg"],
        [1, b"png"],
        [1, b"png"],
    ]
    assert records[0]["image/encoded"] == [jpeg] and records[2]["image/height"] == [9]
    assert np.array_equal(opened(records[2]["image/encoded"][0]), picture(2, (9, 7)))
    assert lines("out.labels.txt") == ["0:chat noir", "1:猫"]
    cli("convert", "in", "-o", "same.npz", "--resize", "8x6", "--channels", 3)
    assert np.load("same.npz")["images"].shape == (3, 8, 6, 3)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_is_applied(cli, orientation):
    from PIL import ImageOps

    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(picture(0), "JPEG", exif=exif)
    put("in/a/1.jpg", data)
    cli("convert", "in", "-o", "out", "--encode", "raw")
    assert np.array_equal(stored()[0][0], ImageOps.exif_transpose(Image.open(io.BytesIO(data))))


def test_an_unreadable_picture_and_an_empty_source(cli):
    put("in/a/1.png", encoded(picture(0))), put("in/a/2.png", encoded(picture(1))[:-40]), os.makedirs("none/a")
    assert "in/a/2.png" in cli("convert", "in", "-o", "out", status=1).err and not os.path.exists("out")
    assert (
        "left out in/a/2.png" in cli("convert", "in", "-o", "out", "--skip-bad").err and len(read_payloads("out")) == 1
    )
    assert "none: there are no pictures" in cli("convert", "none", "-o", "empty", status=1).err


@pytest.mark.parametrize("labels", [[5, -6], [[3, 3, 7], []], [0.1, 2.0], ["7", 'a "b"\nc'], [["x", "y z"], ["x"]]])
def test_dump_and_convert_are_a_round_trip(cli, labels):
    write("a", [raw(picture(at), label) for at, label in enumerate(labels)])
    cli("dump", "a", "-o", "first", "--format", "png")
    cli("convert", "first/labels.txt", "-o", "b")
    assert [one["image/class/label"] for one in read_features("b")] == [one["label"] for one in read_features("a")]
    cli("dump", "b", "-o", "second")
    first, second = folder_bytes("first"), folder_bytes("second")
    assert all(second[name] == data for name, data in first.items() if name != "manifest.jsonl")


def test_an_edited_dump_with_arrays(cli):
    with tf1pipe.Writer("a") as writer:
        for n in range(3):
            writer.write({"image": picture(n) / 7, "label": np.full((2, 2), n, "i2")})
    cli("dump", "a", "-o", "dump", "--format", "npy")
    Path("dump/labels.txt").write_text("3.npy 1.label.npy\r\n\r\n1.npy 3.label.npy")
    cli("convert", "dump", "-o", "b")
    images, labels = tf1pipe.load("b")
    assert (
        np.array_equal(images, [picture(2) / 7, picture(0) / 7])
        and labels.dtype == "i2"
        and labels[:, 0, 0].tolist() == [0, 2]
    )


SHEETS = {
    "plain": b"my pics/\xc3\xa9.png,3\nb.png,4\n",
    "header and BOM": "\ufeffpath,label\r\nmy pics/é.png,3\r\nb.png,4\r\n".encode(),
    "semicolons": 'sep=;\n"file";"class"\n"my pics/é.png";"3,0"\n;\n"b.png";4\n'.encode(),
    "unicode text": "label\tfile\r\n3\tmy pics/é.png\r\n4\tb.png\r\n".encode("utf-16"),
    "windows": "Pictures,\rfile,label\rmy pics\\é.png, 3\rb.png, 4".encode("cp1252"),
    "pandas": ",path,size,label\n0,my pics/é.png,9,3\n1,b.png,9,4\n".encode(),
    "spaces": "my pics/é.png 3\nb.png\t4\n".encode(),
}


@pytest.mark.parametrize("name", SHEETS)
def test_lists_as_spreadsheets_save_them(cli, name):
    put("in/my pics/é.png", encoded(picture(3))), put("in/b.png", encoded(picture(4))), put("in/list.csv", SHEETS[name])
    cli("convert", "in/list.csv", "-o", "out", "--encode", "raw")
    assert np.array_equal(stored()[0], [picture(3), picture(4)]) and stored()[1] == [3, 4]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("a.png,1\nc.png,2", "line 2 names 'c.png'"),
        ("a.png,1,2", "--label-column"),
        ("a.png;1.234", "could be"),
        ("path,label\n", "no pictures"),
    ],
)
def test_an_unclear_list_names_the_cause(cli, text, expected):
    put("a.png", encoded(picture(0))), put("list.csv", text.encode())
    assert expected in cli("convert", "list.csv", "-o", "out", status=1).err


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int8", ">u2", "uint64", "float16", "float64", "complex64"])
@pytest.mark.parametrize(
    "labels",
    [
        np.arange(4),
        np.arange(4) / 3,
        np.array(["a", "b b", "é", "7"]),
        np.eye(4, dtype="u1"),
        np.arange(24).reshape(4, 2, 3),
    ],
)
def test_arrays_go_to_records_and_back(cli, dtype, labels):
    images = np.asfortranarray([picture(n) // 100 for n in range(4)]).astype(dtype)
    np.savez_compressed("in.npz", images=images, labels=labels)
    cli("convert", "in.npz", "-o", "out")
    cli("convert", "out", "-o", "back.npz")
    with np.load("back.npz") as back:
        assert np.array_equal(back["images"], images) and back["images"].dtype.name == images.dtype.name
        assert np.array_equal(back["labels"], labels) and back["labels"].dtype == labels.dtype


def test_two_npy_files_and_a_keras_archive(cli):
    images = np.array([picture(n) for n in range(3)])
    np.save("x.npy", images), np.save("y.npy", [[4], [5], [6]])
    cli("convert", "x.npy", "y.npy", "-o", "out")
    assert np.array_equal(stored()[0], images) and stored()[1] == [4, 5, 6]
    np.savez("k.npz", x_train=images, y_train=[1, 2, 3], x_test=images[:1], y_test=[9])
    assert "--image-key" in cli("convert", "k.npz", "-o", "test", status=2).err
    cli("convert", "k.npz", "-o", "test", "--image-key", "x_test")
    assert stored("test")[1] == [9]


class Trap:
    def __reduce__(self):
        return shutil.copy, ("in.npz", "unpickled")


def test_nothing_is_unpickled(cli):
    np.savez("in.npz", images=[picture(0)], labels=np.array([Trap()]))
    assert "pickled" in cli("convert", "in.npz", "-o", "out", status=1).err and not os.path.exists("unpickled")


def test_records_keep_every_byte(cli):
    payloads = [example({"id": n}, {"steps": [[n], [1.5]]}) for n in range(5)] + [b"\xffnot an Example"]
    cli("convert", write("a", payloads, "zlib"), "-o", "out.gz")
    assert read_payloads("out.gz", "gzip") == payloads


@pytest.mark.parametrize("encode", ["raw", "png", "jpeg"])
def test_encoding_records_again_keeps_their_other_features(cli, encode):
    write("a", [{**raw(picture(n), n), "note": f"n{n}"} for n in range(3)])
    cli("convert", "a", "-o", "out", "--encode", encode, "--resize", "24x32")
    images, labels = tf1pipe.load("out")
    assert np.abs(images.astype(int) - tf1pipe.load("a", resize=(24, 32))[0]).mean() <= (2 if encode == "jpeg" else 0)
    assert labels.tolist() == [0, 1, 2] and tf1pipe.infer_schema("out").image.encoding == encode
    assert [(one["note"], one["height"]) for one in read_features("out")] == [([b"n%d" % n], [24]) for n in range(3)]


def convert_labels(cli, cells, status=0):
    put("a.png", encoded(picture(0))), put("list.csv", "".join(f"a.png;{cell}\n" for cell in cells).encode())
    errors = cli("convert", "list.csv", "-o", "out", status=status).err
    return errors, [] if status else [one["image/class/label"] for one in read_features("out")]


def test_whole_numbers_however_a_spreadsheet_shows_them(cli):
    assert convert_labels(cli, ["1.20E+03", "1\xa0201", "\uff13", "'4", "5,00"])[1] == [[1200], [1201], [3], [4], [5]]


@pytest.mark.parametrize("cell", ["n/a", "NaN", "#DIV/0!", "about 3"])
def test_an_odd_cell_among_numbers_stops_it(cli, cell):
    assert f"line 3: the label {cell!r}" in convert_labels(cli, [5, 6, cell], status=1)[0]


def test_spellings_of_one_class(cli):
    errors, labels = convert_labels(cli, ["caf\xe9 noir", "cafe\u0301\xa0noir", "dog", "Dog.", ""])
    assert labels == [[1], [1], [2], [0], []] and "'Dog.' and 'dog'" in errors and "line 5" in errors
