"""``tf1pipe migrate`` from end to end. Each script names, in its first line, something that the report must say."""

import shutil
import subprocess

import pytest

from tests.data import folder_bytes
from tests.old_code.cases import SCRIPTS

pytestmark = pytest.mark.timeout(400)

PORTED = SCRIPTS / "ported"
START = "import tensorflow as tf\nfrom pipeline import *\n"


@pytest.fixture
def command(tf1pipe, python):
    return lambda *words: tf1pipe(*words, python=python, stdin=subprocess.DEVNULL)


def sources(folder):
    return {path.name: path.read_text() for path in folder.glob("*.py")}


def apply(folder, diff):
    subprocess.run(["patch", "-p1"], input=diff, text=True, cwd=folder, check=True, timeout=60)


@pytest.mark.parametrize("name", sorted(path.name for path in PORTED.glob("*.py") if path.stem != "helpers"))
def test_the_patched_script_prints_what_the_old_one_did(command, folder, name):
    for file in (name, "helpers.py"):
        shutil.copy(PORTED / file, folder)
    before, old = sources(folder), command("run", name)
    done = command("migrate", "--patch", "port.patch", name)
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]
    report = " ".join(done.stdout.split())
    assert before[name].splitlines()[0].partition("says: ")[2] in report and "records/s, and tf.data" in report
    assert sources(folder) == before

    apply(folder, (folder / "port.patch").read_text())
    new, after = command("run", name), sources(folder)
    assert (new.returncode, new.stdout) == (0, old.stdout) and old.stdout
    assert "_producer" not in after[name] and not any("tf1pipe" in text for text in after.values())
    for file, text in before.items():
        assert all(line.strip() in after[file] for line in text.splitlines() if line.strip().startswith("#"))


def test_without_a_file_the_diff_alone_is_printed(command, folder):
    shutil.copy(PORTED / "ordered.py", folder)
    done = command("migrate", "--batches", "2", "ordered.py")
    assert done.stdout.startswith("--- a/ordered.py\n") and "the first 2 batches (12 records)" in done.stderr
    assert all(line[0] in "+-@ " for line in done.stdout.splitlines())
    apply(folder, done.stdout)
    assert ".batch(6)\n" in (folder / "ordered.py").read_text()


REFUSED = {
    "a shape beyond the rewriter": (
        "def build():\n    image, label = read('raw.tfrecords')\n"
        "    return tf.train.maybe_batch([image, label], label > 3, 2)\ndrain(build())\n",
        ["script.py:5", "keep_input", "tf1pipe.graph.to_dataset("],
    ),
    "a failed proof": (  # the reader keeps a carriage return inside a line, and the dataset drops it
        "with open('odd.txt', 'wb') as file:\n    file.write(b'a\\nb\\rc\\n')\n"
        "_, line = tf.TextLineReader().read(names('odd.txt'))\nlines = tf.train.batch([line], 2)\ndrain(lines)\n",
        ["script.py:6", "The proof failed: value 1 differs in record 2", "tf1pipe.graph.to_dataset("],
    ),
    "a doctor's error": (
        "image, label = read('raw.tfrecords')\n"
        "with running() as sess:\n    while True:\n        print(sess.run(image).sum(), sess.run(label))\n",
        ["script.py:6", "the doctor finds 1 error (split-fetch)"],
    ),
    "a queue that Python feeds": (
        "queue, value = tf.FIFOQueue(9, tf.int32, []), tf.placeholder(tf.int32)\nput = queue.enqueue(value)\n"
        "take = queue.dequeue()\nwith tf.Session() as sess:\n    sess.run(put, {value: 1})\n    sess.run(take)\n",
        ["script.py:4", "from_generator"],
    ),
    "no queue": ("drain(first_of(dataset('raw.tfrecords')))\n", ["builds no queue pipeline"]),
}


@pytest.mark.parametrize("case", REFUSED)
def test_no_patch_is_written_for(command, folder, case):
    source, words = REFUSED[case]
    (folder / "script.py").write_text(START + source)
    done = command("migrate", "--patch", "port.patch", "script.py")
    report = " ".join(done.stdout.split())
    assert done.returncode == 1 and all(word in report for word in words), done.stdout + done.stderr[-2000:]
    assert not (folder / "port.patch").exists()


@pytest.mark.parametrize("flags", [["--patch", "ordered.py"], ["--patch", "raw.tfrecords"], ["--batches", "0"]])
def test_wrong_usage_changes_nothing(command, folder, flags):
    shutil.copy(PORTED / "ordered.py", folder)
    before = folder_bytes(folder)
    assert command("migrate", *flags, "ordered.py").returncode == 2
    assert folder_bytes(folder) == before
