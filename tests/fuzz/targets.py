"""Each parser as a function of bytes, with sound inputs to start from. It may raise tf1pipe.Error and nothing else."""

import base64
import contextlib
import gzip
import io
import os
import shutil
import warnings
import zlib
from pathlib import Path

import numpy as np

import tf1pipe
from tests.data import deep_png, encoded, idx_bytes, picture
from tf1pipe.cli import main
from tf1pipe.files.limits import Limits
from tf1pipe.formats.example.conventions import to_features
from tf1pipe.formats.example.features import serialize_example
from tf1pipe.formats.example.tensors import parse_tensor
from tf1pipe.formats.pictures.decoding import decode_picture, open_picture
from tf1pipe.formats.tfrecord.checksums import frame
from tf1pipe.schema.label_maps import read_label_map

SMALL = picture(0, (4, 6, 3))
PNG = encoded(SMALL)
LIMITS = ["--max-record-bytes", "1000000", "--max-pixels", "100000"]


def commands(*lines):
    for line in lines:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            assert main(line.split() + LIMITS) in (0, 1, 2)
        shutil.rmtree("out", ignore_errors=True)


def file(data):
    Path("in").write_bytes(data)
    commands("verify in --salvage out", "inspect in")


def record(data):
    Path("in").write_bytes(frame(data) * (1 if len(data) % 4 else 17))
    every_command()


def every_command():
    commands("inspect in", "dump in -o out --by-label", "verify in --deep", "show in -o out/a.html", "codegen in")
    commands("convert in -o out/a --encode png --split a=1", "convert in -o out/a.npz --resize 2x3")


def features(data):
    """Each three bytes choose a key, its value, and whether all the records have it, so that every input parses."""
    records, lists = [{} for _ in range(17 if len(data) % 3 == 1 else 3)], {}
    for key, value, where in zip(data[:36:3], data[1::3], data[2::3]):
        key, value = KEYS[key % len(KEYS)], VALUES[value % len(VALUES)]
        if where % 16 == 1:
            lists[key] = [value] * (where // 16 % 3)
        for one in [] if where % 16 == 1 else records if where % 4 else [records[where % len(records)]]:
            one[key] = value
    Path("in").write_bytes(b"".join(frame(serialize_example(one, lists)) for one in records))
    every_command()


def source(data):
    Path("in").write_bytes(data)
    commands("convert in -o out/a")


def listing(data):
    Path("a.png").write_bytes(PNG)
    Path("in.csv").write_bytes(data)
    commands("convert in.csv -o out/a")


def label_map(data):
    Path("in").write_bytes(data)
    read_label_map("in")


def schema(data):
    Path("in").write_bytes(frame(RECORDS[0]))
    Path("schema").write_bytes(data)
    commands("dump in -o out --schema schema")


def image(data):
    header = open_picture(data, Limits(pixels=100_000))
    array = decode_picture(header)
    assert (array.shape, array.dtype) == (header.shape, header.dtype)


def saved(save, *arrays, **named):
    with io.BytesIO() as memory:
        save(memory, *arrays, **named)
        return memory.getvalue()


def stored(**values):
    return serialize_example(to_features({key.replace("__", "/"): value for key, value in values.items()}))


TENSOR = b"\x08\x04\x12\x0c\x12\x02\x08\x04\x12\x02\x08\x06\x12\x02\x08\x03\x22\x48" + SMALL.tobytes()
BOX = {f"image__object__bbox__{side}": [0.5] for side in ("ymin", "xmin", "ymax", "xmax")}
RECORDS = [
    stored(image=SMALL, label=3),
    stored(image=PNG, image__object__class__label=[1], image__object__mask=PNG, **BOX),
    stored(img=base64.b64encode(SMALL.tobytes()), shape=np.int32([4, 6, 3]).tobytes(), label="cat"),
    stored(img=TENSOR, label=b"\1\0\0\0"),
    stored(pixels=SMALL.ravel().astype("f4"), h=4, w=6, label=0.5, label_name="x"),
    serialize_example({"labels": np.arange(2)}, {"frames": [[PNG], [PNG]]}),
]
FRAMES = b"".join(map(frame, RECORDS[:1] * 3))
GZIP = gzip.compress(FRAMES, 0)  # bytes 4 to 8 are the time
FIELD = tf1pipe.Field("image_raw", shape=("height", "width", -1))
PICTURES = [encoded(SMALL, name) for name in ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF")]

KEYS = [
    "image",
    "image/encoded",
    "image_raw",
    "label",
    "height",
    "width",
    "depth",
    "shape",
    "image/shape",
    "image/dtype",
    "label/shape",
    "label/dtype",
    "mask",
    "image/format",
    "image/object/class/label",
    "image/object/class/text",
    "image/object/mask",
    "thumbnail",
    "bbox",
    "label_name",
]
KEYS += [key.replace("__", "/") for key in BOX]
NUMBERS = [
    [],
    [0],
    [1],
    [3],
    [4],
    [6],
    [-1],
    [2**62],
    [4, 6],
    [4, 6, 3],
    [3, 4, 6],
    [2, 2, 6, 3],
    [1] * 40,
    [*SMALL.flat],
]
STRINGS = [b"", b"a", b"uint8", b"float32", b"complex64", b"\xff", b"4,6", bytes(12), b"\xff" * 96, TENSOR, *PICTURES]
STRINGS += [SMALL.tobytes(), base64.b64encode(PNG), str(PNG).encode(), PNG[:50], saved(np.save, np.zeros((0, 2)))]
VALUES = [(), [], [PNG, PNG], [PNG, PICTURES[3], b""], [b"a", b"b"], *([string] for string in STRINGS)]
VALUES += [np.array(numbers, dtype) for numbers in NUMBERS for dtype in ("i8", "f4")]
VALUES += [np.float32([0.5]), np.float32([np.nan]), np.full(72, np.inf, "f4"), np.float32([0, 0, np.nan, 9])]

TARGETS = {
    "features": (
        features,
        [bytes([0, 25, 2, 4, 38, 2, 5, 40, 2, 3, 34, 2]), bytes([1, 16, 2, 16, 16, 2, 14, 34, 2, 0])],
    ),
    "file": (
        file,
        [FRAMES, GZIP[:4] + bytes(4) + GZIP[8:], zlib.compress(FRAMES), idx_bytes(SMALL), bytes([1]) * 3073],
    ),
    "record": (record, RECORDS),
    "source": (source, [saved(np.save, SMALL), saved(np.savez, x=SMALL, y=list("abcd")), idx_bytes(SMALL)]),
    "list": (listing, [b'a.png 1 "b c"\n', b'path,label\r\n"a.png",1.0\r\n', b"sep=;\nx;a.png\n", b"a.png b.npy\n"]),
    "label map": (label_map, [b"item { id: 1 name: 'a\\n' }", b"0:a\n1:b", b'{"a": 1}', b'[{"id": 1, "name": "a"}]']),
    "schema": (
        schema,
        [tf1pipe.Schema(FIELD, tf1pipe.Field("label", "int64_list"), class_names={3: "a"}).to_json().encode()],
    ),
    "picture": (image, [*PICTURES, encoded(SMALL, mode="P"), deep_png(SMALL.astype("u2"))]),
    "tensor": (parse_tensor, [TENSOR, saved(np.save, SMALL), b"\x08\x01\x12\x04\x12\x02\x08\x01\x2a\x04\0\0\0\0"]),
}


def attempt(name, data):
    """Run one input in the working folder, which it writes to."""
    assert set(os.listdir(".")) <= {"in", "in.csv", "a.png", "schema", "out"}
    with warnings.catch_warnings(), contextlib.suppress(tf1pipe.Error):
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("ignore", UserWarning)
        TARGETS[name][0](data)
