"""A lesson as a Jupyter notebook."""

from __future__ import annotations

import json

from tf1pipe.lessons.catalog import Lesson


def notebook_text(lesson: Lesson) -> str:
    """The notebook's JSON. It holds no outputs: the student's own run makes those."""
    # A notebook has no __file__, and Jupyter starts its kernel in the notebook's folder.
    setup = lesson.setup.replace("os.path.dirname(__file__)", "os.getcwd()")
    cells = [_markdown(f"# {lesson.heading}", lesson.note), _code(setup)]
    for step in lesson.steps:
        cells.append(_markdown(f"## {step.heading}", step.prose))
        if step.code:
            cells.append(_code(step.code))
    closing = lesson.closing
    if closing:
        cells.append(_markdown(f"## {closing.heading}", f"{closing.prose}\n\n    {closing.code}"))
    where = f"Repair `{lesson.exercise_path}`, and run it with Python. The solution is `{lesson.solution_path}`."
    cells.append(_markdown("## Exercise", f"{lesson.exercise.task}\n\n{where}\n\n{lesson.what_next}"))
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}, indent=1) + "\n"


def _markdown(heading: str, prose: str) -> dict[str, object]:
    return {"cell_type": "markdown", "metadata": {}, "source": f"{heading}\n\n{prose}".splitlines(keepends=True)}


def _code(code: str) -> dict[str, object]:
    source = code.splitlines(keepends=True)
    return {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": source}
