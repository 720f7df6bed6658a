import json
import os
from pathlib import Path

import numpy as np
import pytest

from tests.data import encoded, flipped, frame_offsets, picture, raw, read_payloads, tutorial, write


def faults(cli, *args):
    report = json.loads(cli("verify", *args, "--json", status=1).out)
    assert not report["ok"]
    return [(fault["file"], fault["record"], fault["kind"]) for fault in report["faults"]]


def test_a_sound_file(cli):
    assert cli("verify", tutorial("a", 30), "--deep").out == "30 intact records in 1 file: all sound.\n"


def test_every_fault_is_reported(cli):
    records = [raw(picture(n), n) for n in range(40)]
    records[4], records[30] = encoded(picture(0), "JPEG"), {**records[30], "width": 15}
    data = Path(write("s-0-of-4", records)).read_bytes()
    offsets = frame_offsets(data)
    Path("s-0-of-4").write_bytes(flipped(flipped(data, offsets[1] + 50), offsets[20] + 2)[:-3])
    Path("s-1-of-4").touch(), tutorial("s-3-of-4", 2)
    kinds = {2: "corrupt", 5: "not-example", 21: "corrupt", 31: "schema", 40: "truncated"}
    in_first = [("s-0-of-4", record, kind) for record, kind in kinds.items()]
    assert faults(cli, "s@4") == [("s-2-of-4", None, "missing"), *in_first, ("s-1-of-4", None, "empty")]
    assert f"record 21 (byte {offsets[20]})" in cli("verify", "s@4", status=1).out


def test_a_key_of_another_kind_among_uniform_records(cli):
    write("a", [{**raw(picture(n), n), "id": n if n != 25 else "x"} for n in range(40)])
    assert faults(cli, "a") == [("a", 26, "schema")]


def test_deep_decodes_pictures_and_checks_boxes_and_masks(cli):
    def record(image=None, mask=(64, 64), xmax=0.9, labels=(1,)):
        sides = {"ymin": 0.1, "xmin": 0.2, "ymax": 0.8, "xmax": xmax}
        objects = {"image/object/mask": encoded(np.ones(mask, np.uint8)), "image/object/class/label": labels}
        return {"image/encoded": image or jpeg, **{f"image/object/bbox/{k}": v for k, v in sides.items()}, **objects}

    jpeg = encoded(picture(0, (64, 64, 3)), "JPEG")
    write(
        "a",
        [record(), record(jpeg[:-300]), record(xmax=1.5), record(xmax=0.1), record(labels=(1, 2)), record(mask=(9, 9))],
    )
    cli("verify", "a")
    assert [fault[1:] for fault in faults(cli, "a", "--deep")] == [
        (2, "picture"),
        (3, "boxes"),
        (4, "boxes"),
        (5, "boxes"),
        (6, "masks"),
    ]


def test_salvage_loses_only_the_records_that_were_hit(cli):
    payloads = read_payloads(tutorial("a", 12))
    data = Path("a").read_bytes()
    at = frame_offsets(data)
    damaged = flipped(data, 0)[: at[4] + 100] + data[at[4] + 160 : at[8]] + b"junk" * 50 + data[at[8] : -1]
    Path("a").write_bytes(damaged)
    report = json.loads(cli("verify", "a", "--salvage", "saved", "--json", status=1).out)
    assert read_payloads("saved/a") == payloads[1:4] + payloads[5:11] and Path("a").read_bytes() == damaged
    lost = [[0, at[1]], [at[4], at[5] - 60], [at[8] - 60, at[8] + 140], [at[11] + 140, len(damaged)]]
    assert [fault["lost"] for fault in report["faults"]] == lost
    assert "exists" in cli("verify", "a", "--salvage", "saved", status=2).err
    assert "also an input" in cli("verify", "a", "--salvage", ".", "--overwrite", status=2).err


@pytest.mark.parametrize("compression", ["gzip", "zlib"])
def test_salvage_of_a_cut_compressed_file(cli, compression):
    payloads = read_payloads(tutorial("a", 40, compression), compression)
    os.truncate("a", os.path.getsize("a") // 2)
    assert "truncated" in cli("verify", "a", "--salvage", "saved", status=1).out
    saved = read_payloads("saved/a", compression)
    assert saved == payloads[: len(saved)] and len(saved) >= 17


def test_garbage_gives_no_file(cli):
    Path("a").write_bytes(np.random.RandomState(0).bytes(100_001))
    assert "Bytes 0 to 100001 are lost" in cli("verify", "a", "--salvage", "saved", status=1).out
    assert os.listdir("saved") == []
