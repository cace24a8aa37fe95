"""The learner's own copy of the lessons: where it is, and what goes into it."""

import contextlib
import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from ..exercises.course import shipped_lessons
from .notebooks import DAMAGED, Json, code_cells, read_notebook, text_of

DEFAULT_FOLDER = "ad-lessons"
SOLUTION = re.compile(r"\s*<details>\s*<summary>Solution\b.*?</details>", re.DOTALL)
NO_SOLUTIONS = {"solutions": False}  # in a copy's metadata, under "ad_lesson"


def lessons_in(folder: Path) -> list[Path]:
    copies = (folder / lesson.name for lesson in shipped_lessons())
    return [copy for copy in copies if os.path.lexists(copy)]


def find_course(start: Path) -> Path | None:
    """The folder that already holds the learner's lessons, seen from the folder `start`."""
    near = [start, start / DEFAULT_FOLDER]
    above = [folder for parent in start.parents for folder in (parent, parent / DEFAULT_FOLDER)]
    for folder in sorted(near + above, key=_holds_the_originals):  # those come last
        if len(lessons_in(folder)) > len(shipped_lessons()) / 2:
            return folder
    # A teacher may hand out a few lessons at a time. One alone is more likely a stray download.
    fuller = max(near, key=lambda folder: len(lessons_in(folder)))
    return fuller if len(lessons_in(fuller)) > 1 else None


def _holds_the_originals(folder: Path) -> bool:
    """The repository's own notebooks are the learner's only if there is no copy, as on Binder."""
    return folder.name == "notebooks" and (folder.parent / "ad_lesson").is_dir()


def copy_lessons(folder: Path, solutions: bool = True) -> list[Path]:
    """Add the lessons that `folder` lacks, and return them. No existing file is touched."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [lesson for lesson in shipped_lessons() if not os.path.lexists(folder / lesson.name)]
    if missing and _any_lesson(folder, _is_marked_no_solutions):
        solutions = False  # a folder that was handed out without them stays that way
    for lesson in missing:
        copy = json.dumps(fresh_copy(lesson, solutions), indent=1, ensure_ascii=False)
        # A full disk must not leave half a lesson that the next run takes for the learner's work.
        partial = folder / f".{lesson.name}.partial"
        partial.write_text(copy + "\n", "utf-8")
        partial.rename(folder / lesson.name)
    return missing


def fresh_copy(lesson: Path, solutions: bool = True) -> Json:
    """The lesson unrun, because a stored output would answer the prediction above it."""
    notebook = read_notebook(lesson)
    for cell in code_cells(notebook):
        cell.update(outputs=[], execution_count=None)
    if not solutions:
        for cell in notebook["cells"]:
            cell["source"] = SOLUTION.sub("", text_of(cell["source"])).splitlines(keepends=True)
        notebook["cells"] = [cell for cell in notebook["cells"] if cell["source"]]
        notebook["metadata"]["ad_lesson"] = NO_SOLUTIONS
    return notebook


def holds_solutions(folder: Path) -> bool:
    return _any_lesson(
        folder, lambda copy: any(SOLUTION.search(text_of(c["source"])) for c in copy["cells"])
    )


def _is_marked_no_solutions(copy: Json) -> bool:
    return copy["metadata"].get("ad_lesson") == NO_SOLUTIONS


def _any_lesson(folder: Path, test: Callable[[Json], bool]) -> bool:
    for lesson in lessons_in(folder):
        with contextlib.suppress(*DAMAGED):  # a damaged lesson is no reason to stop
            if test(read_notebook(lesson)):
                return True
    return False
