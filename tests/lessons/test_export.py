"""Exported scripts and notebooks stand alone, and exporting spares a student's work."""

import copy
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from PIL import Image

from tests import processes
from tf1pipe.cli import main
from tf1pipe.lessons.catalog import NAMES
from tf1pipe.tools.sample import sample_picture

from .alone import ALONE
from .outcomes import OUTCOMES

pytestmark = pytest.mark.timeout(600)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Every lesson, in a folder that was moved afterwards, as when it is handed to a class."""
    root = tmp_path_factory.mktemp("export")
    assert main(["lesson", "--export", str(root / "first")]) == 0
    (root / "first").rename(root / "my [1] lessons")
    return root / "my [1] lessons"


@pytest.fixture(scope="module")
def notebook_results(exported):
    """Each notebook's outputs. They share a kernel for TensorFlow's import, with every name cleared between them."""
    cells = {}
    joined = nbformat.v4.new_notebook(nbformat_minor=4)
    for name in OUTCOMES:
        notebook = nbformat.read(str(exported / f"{name}.ipynb"), as_version=4)
        nbformat.validate(notebook)
        reset = nbformat.v4.new_code_cell("%reset -f")
        reset.pop("id", None)
        cells[name] = notebook.cells
        joined.cells.append(reset)
        for cell in notebook.cells:
            # A student reruns cells, so each runs twice and the second run is the one that is checked.
            joined.cells += [copy.deepcopy(cell), cell]
    resources = {"metadata": {"path": str(exported)}}
    NotebookClient(joined, timeout=200, startup_timeout=200, allow_errors=True, resources=resources).execute()
    return {name: [output for cell in cells[name] for output in cell.get("outputs", [])] for name in cells}


@pytest.mark.parametrize("name", [name for name in NAMES if name != "whole-program"])
def test_script_shows_the_wrong_result_and_the_right_one(name, exported, python, tmp_path):
    before = contents(exported)
    result = processes.run(python, "-c", ALONE, exported / f"{name}.py", cwd=tmp_path)
    assert result.stderr == ""
    OUTCOMES[name](result.stdout)
    assert contents(tmp_path) == {} and contents(exported) == before


def test_the_whole_program_leaves_each_picture_with_its_label_and_replaces_nothing(cli, python, here):
    cli("lesson", "whole-program", "--export", "out")
    for _ in range(2):
        OUTCOMES["whole-program"](processes.run(python, "-c", ALONE, "out/whole-program.py").stdout)
    first, second = (here / "out").glob("pictures-*")
    assert contents(first) == contents(second) and len(contents(first)) == 21
    assert (first / "labels.txt").read_text().splitlines() == [f"{label + 1}.jpg {label}" for label in range(20)]
    originals = np.array([sample_picture(label) for label in range(20)], float)
    for label in range(20):
        with Image.open(first / f"{label + 1}.jpg") as picture:
            assert picture.format == "JPEG"
            assert np.abs(originals - np.asarray(picture)).sum(axis=(1, 2, 3)).argmin() == label


def test_each_notebook_shows_the_wrong_result_and_the_right_one(notebook_results):
    """One test for all, since tests in different processes would each run every notebook."""
    for name, outputs in notebook_results.items():
        assert [output for output in outputs if output.output_type == "error"] == [], name
        OUTCOMES[name]("".join(output.text for output in outputs if output.get("name") == "stdout"))
    assert "image/png" in notebook_results["pixels"][-1]["data"]


@pytest.mark.parametrize("name", OUTCOMES)
def test_script_is_about_one_screen_of_plain_tensorflow(name, exported):
    source = (exported / f"{name}.py").read_text()
    assert len(source.splitlines()) <= 75
    assert "import tensorflow.compat.v1 as tf" in source and "tf1pipe" not in source


def test_script_and_notebook_end_with_the_exercise_and_the_next_lesson(exported):
    script = (exported / "queues.py").read_text().splitlines()[-2:]
    notebook = nbformat.read(str(exported / "queues.ipynb"), as_version=4).cells[-1].source
    for ending in ["\n".join(script), notebook]:
        assert "exercises/queues.py" in ending and "Next is lesson 5, epochs." in ending


def test_the_notebook_on_porting_closes_with_the_command_that_ports(exported):
    closing = nbformat.read(str(exported / "tf-data.ipynb"), as_version=4).cells[-2]
    assert closing.cell_type == "markdown" and "    tf1pipe migrate " in closing.source


def test_plain_python_runs_a_script_quietly_and_on_the_data_that_is_there(exported, tmp_path):
    shutil.copy(exported / "batching.py", tmp_path)
    sample = (exported / "sample.tfrecords").read_bytes()
    (tmp_path / "sample.tfrecords").write_bytes(sample[len(sample) // 2 :])
    result = subprocess.run([sys.executable, "batching.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines()[0] == f"wrong: {list(range(10, 18))}"


def test_lessons_share_a_folder_and_can_be_exported_again(tmp_path, capsys):
    for name in ["queues", "one-run", "queues"]:
        assert main(["lesson", name, "--export", str(tmp_path)]) == 0
        assert f"{name}.ipynb" in capsys.readouterr().out
    patterns = ["{}.py", "{}.ipynb", "exercises/{}.py", "solutions/{}.py", "sample.tfrecords"]
    assert set(contents(tmp_path)) == {pattern.format(name) for pattern in patterns for name in ["queues", "one-run"]}


@pytest.mark.parametrize("edited", ["queues.py", "queues.ipynb", "exercises/queues.py", "sample.tfrecords"])
def test_an_edited_file_is_replaced_only_on_request(edited, exported, tmp_path, capsys):
    (tmp_path / edited).parent.mkdir(exist_ok=True)
    (tmp_path / edited).write_bytes(b"my work")
    assert main(["lesson", "queues", "--export", str(tmp_path)]) == 2
    message = capsys.readouterr().err
    assert edited in message and "--overwrite" in message
    assert contents(tmp_path) == {edited: b"my work"}
    assert main(["lesson", "queues", "--export", str(tmp_path), "--overwrite"]) == 0
    assert contents(tmp_path)[edited] == (exported / edited).read_bytes()


def test_export_to_a_file_is_refused(tmp_path, capsys):
    (tmp_path / "notes").write_bytes(b"mine")
    assert main(["lesson", "queues", "--export", str(tmp_path / "notes"), "--overwrite"]) == 2
    assert "needs a folder" in capsys.readouterr().err
    assert contents(tmp_path) == {"notes": b"mine"}


@pytest.mark.parametrize("obstacle", ["exercises", "queues.py/inside"])
def test_a_file_where_a_folder_goes_or_the_reverse_stops_the_export_before_it_writes(obstacle, cli, here):
    (here / obstacle).parent.mkdir(exist_ok=True)
    (here / obstacle).write_bytes(b"mine")
    assert obstacle.partition("/")[0] in cli("lesson", "queues", "--export", ".", "--overwrite", status=2).err
    assert contents(here) == {obstacle: b"mine"}


def test_the_next_lesson_can_be_exported_beside_a_half_repaired_exercise(cli, here):
    cli("lesson", "1", "--export", ".")
    (here / "exercises/tensors.py").write_text("my work")
    cli("lesson", "2", "--export", ".")
    assert (here / "exercises/tensors.py").read_text() == "my work" and (here / "exercises/fifo.py").exists()


def test_a_roundabout_path_does_not_hide_a_students_work(cli, here):
    (here / "lessons/exercises").mkdir(parents=True)
    (here / "lessons/exercises/fifo.py").write_bytes(b"my work")
    assert "--overwrite" in cli("lesson", "fifo", "--export", "absent/../lessons", status=2).err
    assert contents(here) == {"lessons/exercises/fifo.py": b"my work"}
