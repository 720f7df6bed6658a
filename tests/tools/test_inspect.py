"""inspect, count and cat."""

import base64
import json
import os
import shlex
from pathlib import Path

import numpy as np
import pytest

from tests import processes
from tests.data import encoded, example, folder_bytes, lines, noise, picture, raw, tutorial, write


def test_the_report(cli):
    records = [{**raw(picture(n), n // 30), "weight": n / 4} for n in range(40)]
    del records[7]["weight"]
    write("a", records, "gzip")
    report = json.loads(cli("inspect", "a", "--json").out)
    assert (report["records"], report["record_type"], report["files"][0]["compression"]) == (40, "example", "gzip")
    assert report["features"]["weight"] == {"kind": "float_list", "present": 39, "values": [1, 1], "range": [0, 9.75]}
    image = {"key": "image_raw", "encoding": "raw", "dtype": "uint8", "shape": [12, 16, 3], "layout": "hwc"}
    assert image.items() <= report["image"].items()
    assert (report["label"]["key"], report["label"]["histogram"]) == ("label", {"0": 30, "1": 10})
    assert [(one["what"], one["first"]["record"]) for one in report["differences"]] == [("lacks the key 'weight'", 8)]


def test_uniform_chunks_give_the_statistics_of_single_records(cli):
    records = [{**raw(picture(n), n * 50), "weight": [n / 4, 1.0], "id": f"x{n}"} for n in range(45)]
    whole = json.loads(cli("inspect", write("a", records), "--json").out)
    parts = json.loads(
        cli("inspect", *[write(f"b{at}", records[at : at + 9]) for at in (0, 9, 18, 27, 36)], "--json").out
    )
    assert all(whole[name] == parts[name] for name in ("records", "features", "image", "label"))


def test_the_next_commands_run(cli):
    text = cli("inspect", tutorial("my file's name", 4)).out
    assert "shape from 'height', 'width', 'depth'" in text
    for line in text.split("Next\n")[1].splitlines():
        cli(*shlex.split(line)[1:])
    assert os.path.exists("grid.png") and len(lines("pictures/labels.txt")) == 4


def test_a_saved_schema_can_be_edited(cli):
    cli("inspect", tutorial("a", 2), "--save-schema", "schema.json")
    schema = json.loads(Path("schema.json").read_text())
    assert schema["format_version"] == 1
    schema["image"]["bgr"], schema["label"]["key"] = True, "width"
    Path("schema.json").write_text(json.dumps(schema), encoding="utf-16")
    cli("dump", "a", "--schema", "schema.json", "-o", "out", "--format", "npy")
    assert np.array_equal(np.load("out/2.npy"), picture(1)[..., ::-1]) and lines("out/labels.txt")[1] == "2.npy 16"
    assert "exists" in cli("inspect", "a", "--save-schema", "schema.json", status=2).err


@pytest.mark.parametrize(
    "text, expected",
    [
        ("{", "not valid JSON"),
        ('{"format_version": 2}', "newer tf1pipe"),
        ('{"image": {"key": "a", "shap": 1}}', "'shap'"),
    ],
)
def test_a_bad_schema_file(cli, text, expected):
    Path("schema.json").write_text(text)
    assert expected in cli("inspect", tutorial("a", 1), "--schema", "schema.json", status=2).err


def test_a_damaged_file_is_described_up_to_the_damage(cli):
    Path("a").write_bytes(Path(tutorial("a", 5)).read_bytes()[:-10])
    text = cli("inspect", "a", status=1).out
    assert text.startswith("4 records") and "truncated" in text and "--salvage" in text
    assert "4 sound records came before it" in cli("count", "a", status=1).err


def test_a_record_above_the_old_protobuf_limit(cli):
    assert "above 64 MB" in cli("inspect", write("a", [{"blob": bytes(65 << 20)}])).out


def test_text_from_a_record_cannot_steer_the_terminal(cli):
    write("a\x1b[2J", [{"image\x1b[31m\n": encoded(picture(0)), "label": "\x1b]0;x\x07\nerror: no"}])
    for command in (["inspect"], ["cat"], ["dump", "-o", "out"], ["verify"], ["codegen"], ["show", "-o", "x.png"]):
        result = cli(*command, "a\x1b[2J")
        assert "\x1b" not in result.out + result.err and "\nerror" not in result.out + result.err


def test_nothing_is_written_beside_the_input(cli):
    os.mkdir("in"), tutorial("in/a", 3)
    before = folder_bytes("in")
    for command in (
        "inspect",
        "count",
        "cat",
        "codegen",
        "verify --deep",
        "show -o g.html",
        "dump -o d",
        "convert -o c",
    ):
        cli(*command.split(), "in")
    assert folder_bytes("in") == before


def test_count_is_the_same_for_compressed_copies(cli):
    for compression in ("", "gzip", "zlib"):
        assert cli("count", write("a", [bytes(1000)] * 100, compression)).out == "100\n"


def test_cat_is_strict_json(cli):
    features = {"f": [0.1, float("nan")], "i": [2**63 - 1], "b": b"\xff\0", "t": "é\n", "none": []}
    first, second = map(
        json.loads,
        cli("cat", write("a", [features, example({"c": 1}, {"s": [[1, 2], [3]]}), {}]), "--limit", 2).out.splitlines(),
    )
    assert first == {
        "f": [0.1, "nan"],
        "i": [2**63 - 1],
        "b": [{"base64": base64.b64encode(b"\xff\0").decode()}],
        "t": ["é\n"],
        "none": [],
    }
    assert second == {"context": {"c": [1]}, "feature_lists": {"s": [[1, 2], [3]]}}


@pytest.mark.parametrize("command", ["cat", "count", "inspect"])
def test_a_closed_pipe_is_no_error(here, command):
    noise("a", 200)
    with processes.start(*processes.TF1PIPE, command, "a") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == ("", 0)


def test_a_terminal_that_lacks_a_records_letters(here):
    write("a", [raw(picture(0), "猫")])
    assert (
        "\\u732b"
        in processes.run(*processes.TF1PIPE, "inspect", "a", env={**os.environ, "PYTHONIOENCODING": "ascii"}).stdout
    )
