"""The course's notebooks and its exercises: as they are handed out, and as they are checked."""

import json
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from .exercise import Exercise

PACKAGE = Path(__file__).resolve().parents[1]
HEADING = re.compile(r"### Exercise (\d+\.\d+)")
LAST_LINE = re.compile(r"^check\((\w+)\)\Z", re.MULTILINE)


class CourseExercise(NamedTuple):
    number: str  # such as "4.2"
    lesson: str  # the notebook's file name
    stub: str  # the cell as it is handed out


def shipped_lessons() -> list[Path]:
    """The notebooks: inside the package in a wheel, at the top of a checkout otherwise."""
    in_wheel = PACKAGE / "launcher" / "lessons"
    return sorted((in_wheel if in_wheel.is_dir() else PACKAGE.parent / "notebooks").glob("*.ipynb"))


@cache
def course_exercises() -> dict[str, CourseExercise]:
    """Every exercise by name, in the order of the course."""
    exercises = {}
    for lesson in shipped_lessons():
        cells = ["".join(cell["source"]) for cell in json.loads(lesson.read_bytes())["cells"]]
        for task, stub in zip(cells, cells[1:]):
            if (heading := HEADING.match(task)) and (name := LAST_LINE.search(stub)):
                exercises[name[1]] = CourseExercise(heading[1], lesson.name, stub)
    return exercises


@cache
def known_exercises() -> dict[str, Exercise]:
    """How to check each of the course's own exercises, in order."""
    exercises: dict[str, Exercise] = {}
    for file in sorted(PACKAGE.glob("lessons/lesson_*/exercises.py")):
        exercises |= import_module(f"ad_lesson.lessons.{file.parent.name}.exercises").EXERCISES
    return exercises
