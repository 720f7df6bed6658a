from pathlib import Path

import numpy as np
import pytest

import tf1pipe
from tests import processes
from tests.data import encoded, example, picture, tutorial, write
from tests.readers.cases import CASES
from tf1pipe.graph.compat import tensorflow

STYLES = ["queue", "iterator", "tf2"]


def records_of(script):
    """Run a script's reader in this process."""
    if "enable_eager_execution" in script and not tensorflow().executing_eagerly():
        pytest.skip("eager mode cannot be turned on in a process that has used graphs")
    names = {"__name__": "generated"}
    exec(compile(script, "generated", "exec"), names)
    return list(names["read_records"]())


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", CASES)
def test_the_script_gives_the_exact_values(cli, name, style):
    _, make, options = CASES[name]
    records, images, labels = zip(*map(make, range(4)))
    tf1pipe.infer_schema(write("a", records), **options).save("schema.json")
    script = cli("codegen", "a", "--schema", "schema.json", "--style", style).out
    assert "tf1pipe" not in script and len(script.splitlines()) < 100
    found = records_of(script)
    assert len(found) == 4
    for values, image, label in zip(found, images, labels):
        pixels, stored = (values, None) if label is None else values
        assert np.array_equal(pixels, image) and pixels.dtype == image.dtype
        is_text = np.asarray(label).dtype.kind == "U"
        assert np.array_equal(np.char.decode(np.array(stored, "S"), "utf-8") if is_text else stored, label)


@pytest.mark.parametrize("style", STYLES)
def test_the_script_runs_alone_and_ends_with_a_count(cli, python, style):
    key = "image'''\"\n+ exit(3) #"
    records = [{key: encoded(picture(n)), "label": n} for n in range(5)]
    files = [write("it's \\ é\n", records[:2]), write("b", records[2:], "gzip")]
    Path("read.py").write_text(cli("codegen", *files, "--style", style).out)
    assert processes.run(python, "read.py").stdout == "Read 5 records\n"


@pytest.mark.parametrize("style", STYLES)
def test_records_without_pictures_come_as_features(cli, style):
    write("a", [example({"id": [n] * n}, {"steps": [[0.5, n], [2.0, 3.0]]}) for n in range(3)])
    last = records_of(cli("codegen", "a", "--style", style).out)[2]
    assert last["id"].tolist() == [2, 2] and last["steps"].tolist() == [[0.5, 2], [2, 3]]


def test_a_damaged_file_gets_no_script(cli):
    Path("a").write_bytes(Path(tutorial("a", 3)).read_bytes() + b"\0")
    result = cli("codegen", "a", status=1)
    assert result.out == "" and "truncated" in result.err
