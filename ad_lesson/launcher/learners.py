"""Gather each learner's work from a notebook, a folder or a zip file."""

import os
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from ..exercises.course import course_exercises
from .notebooks import DAMAGED, read_notebook, why_unreadable
from .progress import STATES, states_in

HIDDEN = (".", "__MACOSX", "__pycache__")  # such as Jupyter's checkpoints


@dataclass
class Learner:
    path: Path
    states: dict[str, str] = field(default_factory=dict)  # by the exercise's name
    files: dict[str, set[str]] = field(default_factory=dict)  # those that hold each exercise
    unreadable: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # files that hold no exercise

    def state(self, name: str) -> str:
        return self.states.get(name, "missing")

    @property
    def copies(self) -> list[str]:
        """The notebooks that share an exercise of the course with another."""
        holders = (self.files.get(name, set()) for name in course_exercises())
        return sorted({file for files in holders if len(files) > 1 for file in files})


def read_learner(path: Path) -> Learner:
    learner = Learner(path)
    _add(learner, path, "" if path.is_dir() else path.name)
    return learner


def may_hold_work(path: Path) -> bool:
    return path.is_dir() or ".ipynb" in path.name.lower() or path.suffix.lower() == ".zip"


def _add(learner: Learner, path: Path | zipfile.Path, shown: str) -> None:
    try:
        if isinstance(path, Path) and path.suffix.lower() == ".zip" and path.is_file():
            path = zipfile.Path(path)
        is_link = shown and os.path.islink(str(path))  # which could lead round in a circle
        if path.is_dir() and not is_link and not (path / "pyvenv.cfg").exists():
            for each in path.iterdir():
                if not each.name.startswith(HIDDEN):
                    _add(learner, each, f"{shown}/{each.name}".lstrip("/"))
        elif ".ipynb" in path.name.lower() and (found := list(states_in(read_notebook(path)))):
            for name, state in found:
                learner.states[name] = min(state, learner.state(name), key=STATES.index)
                learner.files.setdefault(name, set()).add(shown)
        else:
            learner.left_out.append(shown)
    except DAMAGED as error:
        learner.unreadable.append(f"{shown or learner.path.name}: {why_unreadable(error)}")
