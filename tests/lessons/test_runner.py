"""A lesson that crashes or hangs is an error that names the step."""

import pytest

from tf1pipe.errors import Error
from tf1pipe.lessons.catalog import Lesson, LessonStep
from tf1pipe.lessons.runner import run_lesson


def lesson_of(setup, **codes):
    source = setup + "\n" + "".join(f"# %% {heading}\n{code}\n" for heading, code in codes.items())
    return Lesson("trial", "A trial", source, setup, [LessonStep(heading, "", code) for heading, code in codes.items()])


def run(lesson, **options):
    seen = []
    run_lesson(lesson, lambda step, output: seen.append((step.heading, output)), **options)
    return seen


def test_output_goes_to_its_step_and_line_numbers_are_the_scripts():
    lesson = lesson_of("import sys; print('set-up')", one="pass", two="print(sys._getframe().f_lineno)")
    assert run(lesson) == [("one", ""), ("two", "5\n")]


@pytest.mark.parametrize(
    "lesson, message",
    [
        (lesson_of("import not_installed", one="pass"), "(?s)before its first step.*No module named 'not_installed'"),
        (lesson_of("", one="pass", two="1 / 0"), "(?s)status 1 in the step 'two'.*ZeroDivisionError"),
        (lesson_of("import sys", one="sys.exit(0)", two="pass"), "status 0 in the step 'one'"),
    ],
)
def test_a_lesson_that_ends_early_is_an_error(lesson, message):
    with pytest.raises(Error, match=message):
        run(lesson)


def test_a_lesson_that_hangs_is_stopped():
    with pytest.raises(Error, match="was stopped after 1 s"):
        run(lesson_of("import time", one="time.sleep(1000)"), time_limit=1)


def test_a_crash_under_the_doctor_is_not_taken_for_a_finding(tmp_path):
    launcher = ["-m", "tf1pipe", "doctor", "--trace", str(tmp_path / "page.html")]
    with pytest.raises(Error, match="(?s)in the step 'two'.*ZeroDivisionError"):
        run(lesson_of("", one="pass", two="1 / 0"), launcher=launcher)
