"""Write lessons into a folder, to edit and rerun without tf1pipe."""

from __future__ import annotations

from pathlib import Path
from typing import Iterable

from tf1pipe.errors import UsageError, printable
from tf1pipe.lessons.catalog import SAMPLE_NAME, Lesson
from tf1pipe.lessons.notebook import notebook_text
from tf1pipe.tools.sample import sample_bytes


def export_lessons(lessons: Iterable[Lesson], folder: Path, overwrite: bool = False) -> list[Path]:
    """Write each lesson's script and notebook, and the sample that they read. Return the paths."""
    files = {}
    for lesson in lessons:
        files[folder / f"{lesson.name}.py"] = lesson.source.encode()
        files[folder / f"{lesson.name}.ipynb"] = notebook_text(lesson).encode()
    files[folder / SAMPLE_NAME] = sample_bytes()

    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{printable(str(folder))} is a file, but --export needs a folder. Give another name.")
    # Look at every file before writing any, so that a refusal leaves the folder as it was.
    changed = [path for path, data in files.items() if path.exists() and path.read_bytes() != data]
    if changed and not overwrite:
        raise UsageError(
            f"exporting would replace your version of {printable(', '.join(map(str, changed)))}. Nothing was written. "
            "Export to another folder, or pass --overwrite."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        if path in changed or not path.exists():
            path.write_bytes(data)
    return list(files)
