"""Several processes, resuming, and memory."""

import os
import shutil
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import tf1pipe
from tests import processes
from tests.data import encoded, flipped, folder_bytes, frame_offsets, lines, noise, picture, raw, tutorial, write
from tests.processes import TF1PIPE

COUNT = 4000


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "large.tfrecord"
    noise(path, COUNT)
    return path


def outcome(*args, status=0):
    """What a command prints and writes."""
    done = processes.run(*TF1PIPE, *args, status=status)
    written = folder_bytes("out")
    shutil.rmtree("out", ignore_errors=True)
    return done.stdout, done.stderr, written


COMMANDS = [
    "dump -o out",
    "dump -o out --by-label --format png --limit 2500",
    "verify --json",
    "count",
    "convert -o out/a --encode jpeg --shards 3",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_jobs_change_nothing(here, large, command):
    files = [large, tutorial("small", 30, "gzip")]
    assert outcome(*command.split(), *files, "--jobs", 3) == outcome(*command.split(), *files, "--jobs", 1)


@pytest.mark.parametrize("command", ["dump -o out", "verify --salvage out", "count"])
def test_jobs_change_nothing_about_damage(here, large, command):
    data = large.read_bytes()
    Path("a").write_bytes(flipped(flipped(data, frame_offsets(data)[2700] + 1), 10_000_000)[:-5])
    one, three = (outcome(*command.split(), "a", "--jobs", jobs, status=1) for jobs in (1, 3))
    assert one == three and "record 2701" in one[0] + one[1]


def test_a_load_that_reads_ahead_is_exact_and_leaves_no_thread(here):
    images, before = noise("a", 12_000), set(threading.enumerate())
    loaded, labels = tf1pipe.load("a")
    assert np.array_equal(loaded, images) and labels.tolist() == list(range(12_000))
    data = Path("a").read_bytes()
    Path("corrupt").write_bytes(flipped(data, frame_offsets(data)[9000] + 100))
    Path("unfit").write_bytes(data[: frame_offsets(data)[500]] + Path(write("b", [{"label": 1}])).read_bytes() + data)
    for name, place in (("corrupt", "record 9001"), ("unfit", "record 501")):
        with pytest.raises(tf1pipe.DataError, match=place):
            tf1pipe.load(name)
    assert set(threading.enumerate()) <= before


def test_frames_inside_a_payload_do_not_mislead_a_worker(here):
    inner = Path(tutorial("inner", 100)).read_bytes()
    write("a", [{**raw(picture(n), n), "blob": inner} for n in range(200)])
    assert outcome("count", "a", "--jobs", 2)[0] == "200\n"
    assert outcome("dump", "a", "-o", "out", "--jobs", 2) == outcome("dump", "a", "-o", "out", "--jobs", 1)


@pytest.mark.parametrize("is_large", [False, True])
def test_only_large_input_starts_a_pool(here, large, is_large):
    code = "import sys; from tf1pipe.cli import main; main(sys.argv[1:]); print('multiprocessing' in sys.modules)"
    done = processes.run(
        sys.executable, "-c", code, "dump", large if is_large else tutorial("a", 50), "-o", "out", "--jobs", 2
    )
    assert done.stdout.endswith(f"{is_large}\n")


@pytest.mark.parametrize("flags, starts", [([], False), (["--jobs", 2], True), (["--format", "npy"], True)])
def test_copying_some_photos_starts_no_pool_unasked(here, flags, starts):
    pixels = np.random.RandomState(0).randint(0, 256, (100, 170, 170, 3), np.uint8)
    write("a", [{"image/encoded": encoded(image), "label": at} for at, image in enumerate(pixels)])
    code = "import sys; from tf1pipe.cli import main; from tf1pipe.parallel import workers\n"
    code += "workers.usable_cores = lambda: 2; main(sys.argv[1:]); print('multiprocessing' in sys.modules)"
    done = processes.run(sys.executable, "-c", code, "dump", "a", "-o", "out", *flags)
    assert done.stdout.endswith(f"{starts}\n")


def kill_midway(*command):
    with processes.start(*TF1PIPE, *command) as process:
        size = os.path.getsize("out/labels.txt") if os.path.exists("out/labels.txt") else 0
        processes.wait_until(lambda: os.path.exists("out/labels.txt") and os.path.getsize("out/labels.txt") > size)
        process.kill()
        process.communicate()


@pytest.mark.parametrize("flags", [["--jobs", 1], ["--jobs", 2, "--per-folder", 700]])
def test_resume_ends_with_the_folder_of_an_unbroken_run(here, large, flags):
    command = ["dump", *[large] * 6, "-o", "out", *flags]
    expected = outcome(*command)
    kill_midway(*command)
    kill_midway(*command, "--resume")
    assert 0 < len(lines("out/labels.txt")) < 6 * COUNT
    assert "other options" in processes.run(*TF1PIPE, *command, "--resume", "--format", "png", status=2).stderr
    assert outcome(*command, "--resume") == expected


@pytest.mark.parametrize("engine", ["direct", "queue", "iterator"])
def test_resume_mends_lines_that_were_cut(cli, engine):
    command = ["dump", tutorial("a", 9), tutorial("b", range(9, 30)), "-o", "out", "--engine", engine]
    cli(*command)
    expected = folder_bytes("out")
    os.truncate("out/labels.txt", 100), os.truncate("out/20.jpg", 5)
    cli(*command, "--resume")
    assert folder_bytes("out") == expected


def test_resume_refuses_changed_input(cli):
    cli("dump", tutorial("a", 5), "-o", "out")
    time.sleep(0.02)
    assert "other input files" in cli("dump", tutorial("a", range(1, 6)), "-o", "out", "--resume", status=2).err


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
@pytest.mark.parametrize(
    "command, copies",
    [
        ("dump -o out --jobs 1", 1),
        ("inspect", 1),
        ("count --jobs 1", 4),  # it is quick, so it can take enough records to show a small leak
        ("verify --jobs 1", 1),
        ("convert -o out/a --shuffle --shards 2", 1),
    ],
)
def test_memory_is_flat_at_ten_times_the_input(here, large, command, copies):
    Path("one").write_bytes(large.read_bytes() * copies)
    Path("ten").write_bytes(large.read_bytes() * copies * 10)
    once = processes.peak_memory(*command.split(), "one")
    shutil.rmtree("out", ignore_errors=True)
    assert processes.peak_memory(*command.split(), "ten") < 1.1 * once


def test_float_pictures_get_one_range_with_any_jobs(here):
    images = (
        np.random.RandomState(0).rand(900, 32, 32, 3).astype("f4")
        * np.linspace(1, 900, 900, dtype="f4")[:, None, None, None]
    )
    write("a", [raw(image, at) for at, image in enumerate(images)])
    assert outcome("dump", "a", "-o", "out", "--jobs", 2) == outcome("dump", "a", "-o", "out", "--jobs", 1)
