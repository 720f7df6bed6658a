"""``tf1pipe lesson`` as a student runs it."""

import json
import os
import re
import subprocess
import sys

import pytest

from tf1pipe.cli import lesson_command, main
from tf1pipe.lessons.catalog import NAMES, load_lesson

from .outcomes import OUTCOMES

pytestmark = pytest.mark.timeout(400)


def lesson(python, folder, *args, **env):
    command = [python, "-m", "tf1pipe", "lesson", *args]
    return subprocess.run(command, cwd=folder, env={**os.environ, **env}, capture_output=True, text=True, timeout=350)


def results(stdout):
    return "".join(line[4:] for line in stdout.splitlines(keepends=True) if line.startswith("  > "))


def test_list_has_a_name_a_number_and_a_title_on_each_line(capsys):
    assert main(["lesson"]) == 0
    rows = [re.fullmatch(r"(\S+)  +(\d+)\. (\S.+)", line) for line in capsys.readouterr().out.splitlines()]
    assert [(int(row.group(2)), row.group(1)) for row in rows] == list(enumerate(NAMES, 1))
    assert len({row.start(3) for row in rows}) == 1


def test_listing_and_exporting_import_no_tensorflow(tmp_path):
    code = (
        "import sys; from tf1pipe.cli import lesson_command, main; "
        "sys.exit(main(['lesson']) or main(['lesson', '--export', 'out']) or 'tensorflow' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, timeout=100)


@pytest.mark.parametrize("name", OUTCOMES)
def test_lesson_shows_code_then_the_wrong_result_then_why_then_the_right_one(name, python, tmp_path):
    # One lesson has a fresh interpreter, where the import of TensorFlow could be noisy.
    number = NAMES.index(name) + 1
    result = lesson(sys.executable if name == "queues" else python, tmp_path, str(number), TMPDIR=str(tmp_path))
    assert (result.returncode, result.stderr) == (0, "")
    OUTCOMES[name](results(result.stdout))
    assert re.search(r"^    .*tf\..*^  > wrong: .*^Why.*^  > right: ", result.stdout, re.MULTILINE | re.DOTALL)
    assert not re.search(r"WARNING|deprecated|\.cc:\d+", result.stdout)
    assert list(tmp_path.iterdir()) == []
    assert result.stdout.startswith(f"Lesson {number} of {len(NAMES)}. ")
    last_command = re.findall(r"(?m)^    (.*)\n\nExercise$", result.stdout)
    assert (last_command == ["tf1pipe migrate --patch port.patch train.py"]) == (name == "tf-data")
    ending = result.stdout.partition(f"python lessons/exercises/{name}.py\n")[2].strip()
    if name == NAMES[-1]:
        assert ending == "That was the last lesson."
    else:
        assert ending.startswith(f"Next is lesson {number + 1}, {NAMES[number]}. ")
        assert ending.endswith(f"tf1pipe lesson {number + 1}")


@pytest.mark.parametrize(
    "args, advice",
    [
        (["queue"], "Did you mean 'queues'?"),
        (["Queues"], "Did you mean 'queues'?"),
        (["0"], "a number from 1 to 16"),
        (["17"], "a number from 1 to 16"),
        (["-1"], "a number from 1 to 16"),
        (["../catalog"], "The lessons are: tensors,"),
        (["--trace", "page.html"], "needs one lesson"),
        (["queues", "--trace", "absent/page.html"], "a folder that exists"),
        (["queues", "--trace", "."], "Give a file name"),
        (["queues", "--trace", "mine.py"], "is named as a script"),
        (["queues", "--export", "s3://bucket/lessons"], "cannot write to the URL"),
    ],
)
def test_wrong_usage_says_what_to_do(args, advice, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["lesson", *args]) == 2
    captured = capsys.readouterr()
    assert captured.out == "" and advice in captured.err


# What the doctor makes of each lesson's deliberate mistakes.
DIAGNOSES = {
    "tensors": set(),
    "fifo": {"runners-not-started"},
    "writing": {"writer-not-closed"},
    "whole-program": {"graph-grows"},
    "train-queue": set(),
    "train-iterator": {"input-restarted"},
    "tfrecord": set(),
    "queues": {"runners-not-started"},
    "coordinator": {"missing-file", "threads-not-joined"},
    "epochs": {"locals-not-initialized", "threads-not-joined"},
    "one-run": {"split-fetch", "split-queues"},
    "batching": {"tail-dropped"},
    "pixels": {"size-mismatch"},
    "cifar": {"planar-reshape"},
    "iterators": {"iterator-not-initialized"},
    "tf-data": {"empty-input"},
}


@pytest.mark.parametrize("name", NAMES)
def test_trace_runs_the_whole_lesson_and_writes_a_page(name, python, tmp_path):
    (tmp_path / "page.html").write_text("an earlier page")
    result = lesson(python, tmp_path, name, "--trace", "page.html")
    assert (result.returncode, result.stderr) == (0, "")
    OUTCOMES[name](results(result.stdout))
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    trace = json.loads(re.search(r'type="application/json">(.*?)</script>', page).group(1))
    assert {finding["code"] for finding in trace["findings"]} == DIAGNOSES[name]
    lines = load_lesson(name).source.splitlines()
    for run in filter(lambda run: run["site"], trace["runs"]):
        assert lines[int(run["site"].rpartition(":")[2]) - 1].strip() == run["source"]
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]


def test_an_earlier_page_does_not_pass_for_a_missing_one(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(lesson_command, "run_lesson", lambda *args, **options: "the doctor's last words")
    (tmp_path / "page.html").write_text("an earlier page")
    assert main(["lesson", "queues", "--trace", str(tmp_path / "page.html")]) == 1
    assert re.search("(?s)wrote no page.*the doctor's last words", capsys.readouterr().err)
    assert (tmp_path / "page.html").read_text() == "an earlier page"
