"""Which exercises are solved, going by the checker's verdicts in a learner's saved notebooks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .copies import shipped_lessons
from .notebooks import DAMAGED, Json, code_cells, read_notebook, text_of, why_unreadable

# From best to worst. Where several cells check one exercise, the best of them counts.
STATES = ["solved", "not right yet", "raised an error", "not checked", "not tried", "missing"]
VERDICTS = {
    "✓ Right": "solved",
    "✗ Not right yet": "not right yet",
    "! Raised an error": "raised an error",
    "○ Not yet tried": "not tried",
}
VERDICT = re.compile(f"^({'|'.join(VERDICTS)})", re.MULTILINE)
CHECK = re.compile(r"\bcheck\(\s*(\w+)\s*[,)]")
HEADING = re.compile(r"^#+ Exercise (\d+\.\d+)", re.MULTILINE)


class CourseExercise(NamedTuple):
    number: str  # such as "4.2"
    lesson: str  # the notebook's file name
    stub: str  # the cell as it is handed out


@dataclass
class Learner:
    path: Path
    states: dict[str, str] = field(default_factory=dict)  # by the name of the exercise's function
    problems: list[str] = field(default_factory=list)

    def state(self, name: str) -> str:
        return self.states.get(name, "missing")


@cache
def course_exercises() -> dict[str, CourseExercise]:
    """Every exercise in the order of the course: the first check after each exercise's heading."""
    exercises = {}
    for lesson in shipped_lessons():
        number = None
        for cell in read_notebook(lesson)["cells"]:
            source = text_of(cell["source"])
            if cell["cell_type"] == "markdown" and (heading := HEADING.search(source)):
                number = heading[1]
            elif cell["cell_type"] == "code" and number and (names := _checked_names(source)):
                exercises[names[-1]] = CourseExercise(number, lesson.name, source)
                number = None
    return exercises


def find_learners(path: Path) -> list[Learner]:
    """The work in one notebook or folder. A folder may also hold a whole class."""
    learner = Learner(path)
    try:
        inside = [path] if path.is_file() else sorted(path.iterdir())
        inside = [each for each in inside if not each.name.startswith((".", "__"))]
        for file in inside:
            if file.suffix == ".ipynb" and file.is_file():
                _add_notebook(learner, file)
        folders = [each for each in inside if each.is_dir() and not each.is_symlink()]
    except OSError as error:
        return [Learner(path, problems=[f"{path.name}: {why_unreadable(error)}"])]
    below = [found for folder in folders for found in find_learners(folder)]
    if learner.states or learner.problems:
        # Untouched copies below a learner's work are spares, and not a class.
        is_class = any(set(found.states.values()) - {"not tried"} for found in below)
        return [learner, *below] if is_class else [learner]
    return below if any(found.states or found.problems for found in below) else [learner]


def _add_notebook(learner: Learner, file: Path) -> None:
    try:
        found = [each for cell in code_cells(read_notebook(file)) for each in _states_in(cell)]
    except DAMAGED as error:
        learner.problems.append(f"{file.name}: {why_unreadable(error)}")
        return
    for name, state in found:
        learner.states[name] = min(state, learner.state(name), key=STATES.index)


def _states_in(cell: Json) -> Iterator[tuple[str, str]]:
    source, outputs = text_of(cell["source"]), cell["outputs"]
    texts = [each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs]
    verdicts = [VERDICTS[found] for text in texts for found in VERDICT.findall(text_of(text))]
    crashed = any(output["output_type"] == "error" for output in outputs)
    # Jupyter shows only the value of a cell's last line, so pair checks and verdicts from the end.
    for name in reversed(_checked_names(source)):
        verdict = verdicts.pop() if verdicts else "raised an error" if crashed else None
        if name not in course_exercises():
            if verdict and not crashed:  # a teacher's own exercise
                yield name, verdict
        elif _is_unanswered(name, source):
            yield name, "not tried"  # any other verdict is about code that has gone
        elif verdict == "not tried" and "..." in course_exercises()[name].stub:
            yield name, "not checked"  # the blank was filled in after the last run
        else:
            yield name, verdict or "not checked"


def _checked_names(source: str) -> list[str]:
    return CHECK.findall(_without_comments(source))


def _is_unanswered(name: str, source: str) -> bool:
    code, stub = _without_comments(source), _without_comments(course_exercises()[name].stub)
    # Another version of the lesson may have another stub, which is known by its three dots.
    is_blank = code.count("return") == 1 and "return ..." in code and f"def {name}(" in code
    return is_blank or code.split() == stub.split()


def _without_comments(source: str) -> str:
    return re.sub("#.*", "", source)
