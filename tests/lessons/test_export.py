"""Exported scripts and notebooks stand alone, and exporting spares a student's work."""

import copy
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from tests import processes
from tf1pipe.cli import main

from .outcomes import OUTCOMES

pytestmark = pytest.mark.timeout(600)

# Runs a script where it can import neither tf1pipe nor matplotlib.
ALONE = """
import runpy, sys
sys.modules.update(tf1pipe=None, matplotlib=None)
runpy.run_path(sys.argv[1], run_name="__main__")
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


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


@pytest.mark.parametrize("name", OUTCOMES)
def test_script_shows_the_wrong_result_and_the_right_one(name, exported, python, tmp_path):
    before = contents(exported)
    result = processes.run(python, "-c", ALONE, exported / f"{name}.py", cwd=tmp_path)
    assert result.stderr == ""
    OUTCOMES[name](result.stdout)
    assert contents(tmp_path) == {} and contents(exported) == before


def test_each_notebook_shows_the_wrong_result_and_the_right_one(notebook_results):
    """One test for all, since tests in different processes would each run every notebook."""
    for name, outputs in notebook_results.items():
        assert [output for output in outputs if output.output_type == "error"] == [], name
        OUTCOMES[name]("".join(output.text for output in outputs if output.get("name") == "stdout"))
    assert "image/png" in notebook_results["pixels"][-1]["data"]


@pytest.mark.parametrize("name", OUTCOMES)
def test_script_is_about_one_screen_of_plain_tensorflow(name, exported):
    source = (exported / f"{name}.py").read_text()
    assert len(source.splitlines()) <= 65
    assert "import tensorflow.compat.v1 as tf" in source and "tf1pipe" not in source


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
    assert set(contents(tmp_path)) == {"queues.py", "queues.ipynb", "one-run.py", "one-run.ipynb", "sample.tfrecords"}


@pytest.mark.parametrize("edited", ["queues.py", "queues.ipynb", "sample.tfrecords"])
def test_an_edited_file_is_replaced_only_on_request(edited, exported, tmp_path, capsys):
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
