"""Progress in words for one learner, and as a table for a class."""

import csv
import hashlib
import os
import re
from itertools import groupby, takewhile
from pathlib import Path

from ..exercises.course import course_exercises
from .learners import Learner

FOOTER = """
Each folder that you name is one learner. For a class, use: ad-lesson "FOLDER/*" --progress
This is a record of practice, not proof: anyone can edit a saved notebook."""
MOST_NAMED = 12  # files in one note
ADVICE = {
    "not right yet": "Read the checker's message under it, and then the hint.",
    "raised an error": "Run the cells above it, and then read the error under it.",
    "not checked": "You have begun it. Finish it, run its cell, and save the notebook.",
    "not tried": "Write your answer, run its cell, and save the notebook.",
}
# A spreadsheet runs "=1+1", and reads "007", "May 5" and "TRUE" as a number, a date and a truth.
NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d", re.I
)


def personal_report(learner: Learner) -> str:
    exercises = course_exercises()
    lines = []
    for lesson, names in _by_lesson([learner]).items():
        to_do = [name for name in names if learner.state(name) != "solved"]
        details = [f"{_label(name)} {learner.state(name)}" for name in to_do]
        states = {learner.state(name) for name in names}
        if states in ({"not tried"}, {"missing"}):
            details = list(states)
        lines.append(f"{Path(lesson).stem:29} {_score(learner, names):>5}  {', '.join(details)}")
    notes = _notes(learner, _known([learner]))
    lines += ["", f"Solved: {_score(learner, list(exercises))}", *notes]
    if name := next((name for name in exercises if learner.state(name) in ADVICE), None):
        lines.append(f"Next: exercise {_label(name)} in {exercises[name].lesson}.")
        lines.append(ADVICE[learner.state(name)])
    elif name := next((name for name in exercises if learner.state(name) == "missing"), None):
        lines.append(f"Next: exercise {_label(name)}, in a fresh copy of {exercises[name].lesson}.")
        lines.append("Rename your copy, if you have one, and start ad-lesson again.")
    else:
        lines.append("Every exercise is solved. Next, try a lab on data of your own.")
    return _page(lines)


def class_table(learners: list[Learner]) -> str:
    """A row for each learner, and a column for each lesson."""
    lessons = _by_lesson(learners)
    names = _names(learners)
    rows = [["learner", *(lesson.partition("_")[0] for lesson in lessons), "course"]]
    for learner, name in zip(learners, names):
        groups = [*lessons.values(), list(course_exercises())]
        rows.append([name, *(_score(learner, group) for group in groups)])
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(map(str.ljust, row, widths)) for row in rows]
    named = zip(learners, names)
    known = _known(learners)
    notes = [f"{name}: {note}" for learner, name in named for note in _notes(learner, known)]
    return _page([*lines, "", *notes] if notes else lines)


def write_csv(learners: list[Learner], file: Path) -> None:
    """A row for each learner, and a column for each exercise.

    A hidden file beside it holds its checksum. So a table that has been typed into is never lost.
    """
    seal = file.with_name(f".{file.name}.sha256")
    if file.exists() and not (seal.exists() and seal.read_bytes() == _checksum(file)):
        raise FileExistsError(0, "it is not a table as this command left it, so it stays")
    known = _known(learners)
    exercises = [name for names in _by_lesson(learners).values() for name in names]
    # Excel takes a file for UTF-8 only if it begins with the mark that "-sig" adds.
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        table = csv.writer(stream)
        headings = [f"exercise {_label(name)}" for name in exercises]
        table.writerow(["learner", "solved", *headings, "notes"])
        for learner, name in zip(learners, _names(learners)):
            solved = _solved(learner, list(course_exercises()))
            notes = _as_text(" | ".join(_notes(learner, known)))
            table.writerow([_as_text(name), solved, *map(learner.state, exercises), notes])
    seal.write_bytes(_checksum(file))


def _checksum(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).hexdigest().encode()


def _by_lesson(learners: list[Learner]) -> dict[str, list[str]]:
    exercises = course_exercises()
    groups = groupby(exercises, key=lambda name: exercises[name].lesson)
    lessons = {lesson: list(names) for lesson, names in groups}
    others = _known(learners) - set(exercises)
    return lessons | ({"others": sorted(others)} if others else {})


def _known(learners: list[Learner]) -> set[str]:
    """The course's exercises, and a teacher's own. A mistyped name is never judged, nor a stub."""
    states = (each for learner in learners for each in learner.states.items())
    others = {name for name, state in states if state not in ("not checked", "raised an error")}
    return others | set(course_exercises())


def _label(name: str) -> str:
    exercise = course_exercises().get(name)
    return f"{exercise.number} ({name})" if exercise else name


def _solved(learner: Learner, names: list[str]) -> int:
    return sum(learner.state(name) == "solved" for name in names)


def _score(learner: Learner, names: list[str]) -> str:
    is_there = any(name in learner.states for name in names)
    return f"{_solved(learner, names)}/{len(names)}" if is_there else "-"


def _notes(learner: Learner, known: set[str]) -> list[str]:
    notes = [] if learner.states else ["No lessons found"]
    notes += [f"Could not read {problem}" for problem in sorted(learner.unreadable)]
    lists = {
        "Took the best of several copies": learner.copies,
        "Checked, but not a known exercise": sorted(set(learner.states) - known),
        "Found no exercises in": sorted(learner.left_out),
    }
    return notes + [f"{note}: {_listed(names)}" for note, names in lists.items() if names]


def _listed(names: list[str]) -> str:
    more = f", and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def _names(learners: list[Learner]) -> list[str]:
    """Each learner's path, without the part that they all share."""
    paths = [Path(os.path.abspath(learner.path)) for learner in learners]
    levels = zip(*(path.parent.parts for path in paths))
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [_printable(Path(*path.parts[shared:]).as_posix()) for path in paths]


def _as_text(cell: str) -> str:
    cell = _printable(cell).replace(";", ",")  # some spreadsheets start a new cell at a semicolon
    return f"'{cell}" if NOT_TEXT.match(cell) else cell


def _printable(text: str) -> str:
    """A file's name can hold characters that would steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def _page(lines: list[str]) -> str:
    return "\n".join([*(_printable(line).rstrip() for line in lines), FOOTER])
