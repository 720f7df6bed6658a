"""``tf1pipe lesson``: list, run, export or trace the lessons."""

from __future__ import annotations

import argparse
import shlex
import shutil
import tempfile
import textwrap
from pathlib import Path

from tf1pipe.errors import Error, UsageError, printable
from tf1pipe.lessons.catalog import NAMES, SAMPLE_NOTE, Lesson, LessonStep, load_lesson
from tf1pipe.lessons.export import export_lessons
from tf1pipe.lessons.runner import run_lesson


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the lesson to run; leave it out to list them")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--export", metavar="DIR", type=Path, help="write the lesson (without NAME: all) as a script and a notebook"
    )
    mode.add_argument("--trace", metavar="PAGE", type=Path, help="also write a web page of the pipeline as it ran")
    parser.add_argument("--overwrite", action="store_true", help="let --export replace files that you have changed")


def run(args: argparse.Namespace) -> int:
    lessons = [load_lesson(name) for name in (NAMES if args.name is None else [args.name])]
    if args.export:
        paths = export_lessons(lessons, args.export, args.overwrite)
        for path in paths:
            print(f"wrote {printable(str(path))}")
        print(f"Edit and rerun with: python {printable(shlex.quote(str(paths[0])))}")
    elif args.name is not None:
        _teach(lessons[0], args.trace)
    elif args.trace:
        raise UsageError("--trace needs one lesson, as in: tf1pipe lesson one-run --trace trace.html")
    else:
        width = max(map(len, NAMES))
        for lesson in lessons:
            print(f"{lesson.name:{width}}  {lesson.title}")
    return 0


def _teach(lesson: Lesson, page: Path | None) -> None:
    if page and (page.is_dir() or not page.parent.is_dir()):
        raise UsageError(f"--trace cannot write {printable(str(page))}. Give a file name in a folder that exists.")
    number = NAMES.index(lesson.name) + 1
    print(f"Lesson {number} of {len(NAMES)}. {lesson.title}\n\n{_wrap(SAMPLE_NOTE)}", flush=True)
    if page:
        _trace(lesson, page)
    else:
        run_lesson(lesson, _print_step)
    print(f"\nTo edit and rerun it: tf1pipe lesson {lesson.name} --export lessons")
    if number < len(NAMES):
        print(f"Next: tf1pipe lesson {NAMES[number]}")


def _trace(lesson: Lesson, page: Path) -> None:
    # The doctor writes to a fresh place, so that a page left by an earlier run cannot pass for this one's.
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "trace.html")
        log = run_lesson(lesson, _print_step, launcher=["-m", "tf1pipe", "doctor", "--trace", str(draft)])
        if not draft.is_file():
            advice = "Export the lesson and run `tf1pipe doctor --trace` on its script to see why."
            raise Error(f"the lesson ran, but the doctor wrote no page. {advice}\n{log}".strip())
        shutil.copyfile(draft, page)
    print(f"\nwrote {printable(str(page))}: open it in a browser to step through these runs")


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
