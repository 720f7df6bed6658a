"""Each fault gets one message with its place, cause and remedy, in every engine."""

import gzip
import io
import os
import re
import resource
import signal
import struct
import tarfile
import time
import zipfile
from pathlib import Path

import pytest

from tests import processes
from tests.data import encoded, flipped, frame_offsets, lines, noise, opened, picture, raw, tutorial, write
from tf1pipe.files.signatures import masked_crc

pytestmark = pytest.mark.parametrize("engine", ["direct", "queue", "iterator"])


def error_of(result):
    (message,) = [line for line in result.err.splitlines() if line.startswith("error: ")]
    return message


def archive(kind):
    file = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(file, "w") as packed:
            packed.writestr("a.tfrecord", "x")
    else:
        with tarfile.open(fileobj=file, mode="w:gz") as packed:
            packed.addfile(tarfile.TarInfo("a.tfrecord"))
    return file.getvalue()


FOREIGN = {
    "no records": b"",
    "git lfs pull": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n",
    "JPEG picture": encoded(picture(0), "JPEG"),
    "zip archive": archive("zip"),
    "tar archive": archive("tar"),
    "web page": b"<!DOCTYPE html><title>Not found</title>",
    "not a TFRecord": b"abc",
    "no records in this empty": gzip.compress(b""),
}


@pytest.mark.parametrize("expected", FOREIGN)
def test_a_file_that_is_not_records(cli, engine, expected):
    Path("a.tfrecord").write_bytes(FOREIGN[expected])
    message = error_of(cli("dump", "a.tfrecord", "-o", "out", "--engine", engine, status=1))
    assert message.startswith("error: a.tfrecord") and expected in message and not os.path.exists("out")


@pytest.mark.parametrize(
    "name, expected",
    [
        ("absent", "no such file"),
        ("*.rec", "no file matches"),
        ("a@2", "lacks 1 shard"),
        ("C:\train", r"C:\train: no such"),
    ],
)
def test_a_path_that_leads_nowhere(cli, engine, name, expected):
    tutorial("a-00000-of-00002", 1)
    assert expected in error_of(cli("dump", name, "-o", "out", "--engine", engine, status=1))


def test_an_empty_shard_is_a_warning(cli, engine):
    Path("b.tfrecord").touch(), tutorial("a.tfrecord", 2), tutorial("c.tfrecord", [2])
    assert "warning: ./b.tfrecord is empty" in cli("dump", ".", "-o", "out", "--engine", engine).err
    assert len(lines("out/labels.txt")) == 3


@pytest.mark.parametrize("cause, damage", [("truncated", lambda data, at: data[:at]), ("corrupt", flipped)])
def test_damage_keeps_what_came_before(cli, engine, cause, damage):
    data = Path(tutorial("a", 6)).read_bytes()
    start, end = frame_offsets(data)[3:5]
    for at in (start + 3, start + 11, start + 100, end - 2):
        Path("a").write_bytes(damage(data, at))
        message = error_of(cli("dump", "a", "-o", at, "--engine", engine, "--skip-bad", status=1))
        assert re.match(rf"error: a, record 4 \(byte {start}\): .*{cause}.*--salvage.*The 3 records before it", message)
        assert lines(f"{at}/labels.txt") == ["1.jpg 0", "2.jpg 1", "3.jpg 2"]
        assert sorted(os.listdir(str(at))) == ["1.jpg", "2.jpg", "3.jpg", "labels.txt", "manifest.jsonl"]


BAD_RECORDS = {
    "not a tf.train.Example": encoded(picture(0), "JPEG"),
    "starting b'some text": b"some text in a frame",
    "keys present are: 'img', 'label'": {"img": b"abc", "label": 1},
    "no key 'label'": {"image_raw": picture(0).tobytes(), "height": 12, "width": 16, "depth": 3},
    "greyscale picture among colour": {**raw(picture(0, (12, 16, 1)), 1), "depth": 3},
    "instead of sizes": {**raw(picture(0), 1), "height": -1},
    "stored as bytes_list here": raw(picture(0), "cat"),
}


@pytest.mark.parametrize("expected", BAD_RECORDS)
def test_a_record_that_does_not_fit(cli, engine, expected):
    records = [raw(picture(number), number) for number in range(5)]
    write("a", [*records[:2], BAD_RECORDS[expected], *records[3:]])
    message = error_of(cli("dump", "a", "-o", "out", "--engine", engine, status=1))
    assert message.startswith("error: a, record 3 (byte ") and expected in message and "--skip-bad" in message
    assert "skipped 1 bad record" in cli("dump", "a", "-o", "out", "--engine", engine, "--skip-bad", "--overwrite").out
    assert lines("out/labels.txt") == ["1.jpg 0", "2.jpg 1", "4.jpg 3", "5.jpg 4"]


def test_a_picture_with_a_damaged_header(cli, engine):
    write("a", [{"image": encoded(picture(0))}, {"image": flipped(encoded(picture(1)), 18)}])
    assert re.search(
        "record 2 .*PNG.*cannot be decoded", error_of(cli("dump", "a", "-o", "out", "--engine", engine, status=1))
    )


def test_a_wrong_key_lists_those_present(cli, engine):
    result = cli("dump", tutorial("a", 1), "-o", "out", "--engine", engine, "--image-key", "img", status=1)
    assert "'depth', 'height', 'image_raw', 'label', 'width'" in error_of(result)


def test_sizes_beyond_the_limits(cli, engine):
    length = struct.pack("<Q", 1 << 50)
    Path("a").write_bytes(Path(tutorial("a", 1)).read_bytes() + length + struct.pack("<I", masked_crc(length)))
    assert "--max-record-bytes" in error_of(cli("dump", "a", "-o", "one", "--engine", engine, status=1))
    jpeg = encoded(picture(0), "JPEG")
    write("b", [{"image": jpeg.replace(struct.pack(">BHH", 8, 12, 16), struct.pack(">BHH", 8, 60000, 60000))}])
    assert "--max-pixels" in error_of(cli("dump", "b", "-o", "two", "--engine", engine, status=1))
    cli("dump", "b", "-o", "three", "--engine", engine, "--max-pixels", 60000**2)


@pytest.mark.parametrize(
    "flags", [["--shape", "2,1.5"], ["--dtype", "word"], ["--range", "1,0"], ["--batch-size", "0"], ["--demo"]]
)
def test_wrong_usage(cli, engine, flags):
    assert flags[0].strip("-") in cli("dump", tutorial("a", 1), "-o", "out", "--engine", engine, *flags, status=2).err


def assert_lists_only_whole_files(folder):
    listed = lines(f"{folder}/labels.txt")
    assert listed == [f"{n + 1}.jpg {n}" for n in range(len(listed))]
    assert all(opened(f"{folder}/{line.split()[0]}").shape == (32, 32, 3) for line in listed[-300:])
    return len(listed)


def test_a_full_disk(here, engine):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    noise("a", 1000)
    done = processes.run(
        *processes.TF1PIPE, "dump", "a", "-o", "out", "--engine", engine, status=1, preexec_fn=limit_file_size
    )
    assert "disk is full" in done.stderr and 0 < assert_lists_only_whole_files("out") < 1000


def test_ctrl_c_ends_it_within_two_seconds(here, engine):
    noise("a", 1000)
    with processes.start(*processes.TF1PIPE, "dump", *["a"] * 300, "-o", "out", "--engine", engine) as process:
        try:
            processes.wait_until(lambda: os.path.exists("out/labels.txt") and os.path.getsize("out/labels.txt"))
            process.send_signal(signal.SIGINT)
            sent = time.monotonic()
            _, errors = process.communicate(timeout=30)
            assert time.monotonic() - sent < 2
        finally:
            process.kill()
    assert process.returncode == 130 and errors.endswith("interrupted\n") and "Traceback" not in errors
    assert all(opened(f"out/{line.split()[0]}").size for line in lines("out/labels.txt"))
