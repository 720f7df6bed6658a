"""What programs written against a release rely on. Add to this folder; change nothing that it holds."""

from pathlib import Path

import pytest

import tf1pipe
from tests.data import lines, tutorial
from tests.released import surface
from tf1pipe.cli import count_command

RELEASES = sorted(Path(__file__).parent.glob("*.txt"))
OVERRIDES = {"image_key": "image_raw", "label_key": "label", "shape": (12, 16, 3), "dtype": "uint8", "layout": "hwc"}
OVERRIDES.update(bgr=False, label_dtype="int64", label_shape=(1,), label_map={0: "cat"})


def test_no_name_argument_flag_or_json_key_of_a_release_is_lost(here):
    released = {fact for path in RELEASES for fact in lines(path)}
    assert released and sorted(released - surface.facts()) == []


def test_the_further_keywords_and_the_attributes_of_instances(here):
    with tf1pipe.DirectReader(tutorial("a", 1), **OVERRIDES) as reader:
        assert next(reader).label_names == [] and reader.schema == tf1pipe.infer_schema("a", **OVERRIDES)
    with pytest.raises(tf1pipe.DataError) as caught:
        tf1pipe.load("absent")
    error = caught.value
    assert (error.cause, error.kind, error.place.path) == ("no such file or folder.", "missing", "absent")
    assert error.remedy in str(error)


@pytest.mark.parametrize(
    "line, status",
    [
        ("--version", 0),
        ("count whole", 0),
        ("verify whole", 0),
        ("count absent", 1),
        ("verify cut", 1),
        ("inspect cut", 1),
        ("dump cut -o out", 1),
        ("doctor fails.py", 1),
        ("doctor passes.py", 0),
        ("", 2),
        ("no-such-command", 2),
        ("count whole --no-such-flag", 2),
        ("dump whole -o .", 2),
        ("run absent.py", 2),
    ],
)
def test_exit_statuses(cli, line, status):
    Path("cut").write_bytes(Path(tutorial("whole", 3)).read_bytes()[:-5])
    Path("fails.py").write_text("raise SystemExit(3)\n")
    Path("passes.py").write_text("pass\n")
    assert cli(*line.split(), status=status).status == status


def test_ctrl_c_gives_130(cli, monkeypatch):
    def interrupted(args):
        raise KeyboardInterrupt

    monkeypatch.setattr(count_command, "run", interrupted)
    assert cli("count", "a", status=130).err == "interrupted\n"
