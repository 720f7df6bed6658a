"""``tf1pipe lesson``: list, run, export or trace the lessons."""

from __future__ import annotations

import argparse
import shlex
import shutil
import tempfile
import textwrap
from pathlib import Path

from tf1pipe.errors import Error, UsageError, printable
from tf1pipe.files.outputs import PAGE, check_local, check_output
from tf1pipe.lessons.catalog import NAMES, Lesson, LessonStep, load_lesson
from tf1pipe.lessons.export import export_lessons
from tf1pipe.lessons.runner import run_lesson
from tf1pipe.writing.staging import write_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="a lesson's name or number; leave it out to list them")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--export", metavar="DIR", help="write the lesson (without NAME: all) with its notebook and exercise"
    )
    mode.add_argument("--trace", metavar="PAGE", help="also write a web page of the pipeline as it ran")
    parser.add_argument("--overwrite", action="store_true", help="let --export replace files that you have changed")


def run(args: argparse.Namespace) -> int:
    lessons = [load_lesson(name) for name in (NAMES if args.name is None else [args.name])]
    if args.export is not None:
        _export(lessons, args.export, args.overwrite)
    elif args.name is not None:
        _teach(lessons[0], args.trace)
    elif args.trace is not None:
        raise UsageError("--trace needs one lesson, as in: tf1pipe lesson one-run --trace trace.html")
    else:
        width = max(map(len, NAMES))
        for lesson in lessons:
            print(f"{lesson.name:{width}}  {lesson.number:2}. {lesson.title}")
    return 0


def _export(lessons: list[Lesson], folder: str, overwrite: bool) -> None:
    check_local(folder)
    paths = export_lessons(lessons, Path(folder), overwrite)
    for path in paths:
        print(f"wrote {printable(str(path))}")
    print(f"Edit and rerun with: python {printable(shlex.quote(str(paths[0])))}")
    print(f"Then repair and run: python {printable(shlex.quote(str(Path(folder, lessons[0].exercise_path))))}")


def _teach(lesson: Lesson, page: str | None) -> None:
    if page is not None:
        _check_page(page)
    print(f"{_wrap(lesson.heading)}\n\n{_wrap(lesson.note)}", flush=True)
    if page:
        _trace(lesson, page)
    else:
        run_lesson(lesson, _print_step)
    if lesson.closing:
        _print_step(lesson.closing, "")
    commands = f"tf1pipe lesson {lesson.number} --export lessons\npython lessons/{lesson.exercise_path}"
    task = f"{lesson.exercise.task} Export it, with this lesson's script and notebook, and repair it until it passes."
    _print_step(LessonStep("Exercise", task, commands), "")
    print(f"\n{_wrap(lesson.what_next)}")
    if lesson.number < len(NAMES):
        print(f"\n    tf1pipe lesson {lesson.number + 1}")


def _check_page(page: str) -> None:
    check_local(page)
    if Path(page).is_dir() or not Path(page).parent.is_dir():
        raise UsageError(f"--trace cannot write {printable(page)}. Give a file name in a folder that exists.")
    check_output(page, PAGE)


def _trace(lesson: Lesson, page: str) -> None:
    # The doctor writes to a fresh place, so that a page left by an earlier run cannot pass for this one's.
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "trace.html")
        log = run_lesson(lesson, _print_step, launcher=["-m", "tf1pipe", "doctor", "--trace", str(draft)])
        if not draft.is_file():
            advice = "Export the lesson and run `tf1pipe doctor --trace` on its script to see why."
            raise Error(f"the lesson ran, but the doctor wrote no page. {advice}\n{log}".strip())
        write_whole(page, draft.read_bytes())
    print(f"\nwrote {printable(page)}: open it in a browser to step through these runs")


def _print_step(step: LessonStep, output: str) -> None:
    blocks = [
        f"{step.heading}\n{'-' * len(step.heading)}\n{_wrap(step.prose)}",
        textwrap.indent(step.code.replace("\n\n\n", "\n\n"), "    "),
        textwrap.indent(output.rstrip("\n"), "  > ", lambda line: True),
    ]
    print("".join(f"\n{block}\n" for block in blocks if block), end="", flush=True)


def _wrap(prose: str) -> str:
    width = min(shutil.get_terminal_size((100, 24)).columns, 100)
    return textwrap.fill(prose, width, break_long_words=False, break_on_hyphens=False)
