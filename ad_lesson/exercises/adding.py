"""Add an exercise from outside the package, once it is shown to be sound."""

import re
from collections.abc import Mapping, Sequence

from .answer_key import forget_answer_keys
from .checker import ADDED, judge
from .course import known_exercises
from .exercise import Exercise, Mistake
from .feedback import show


def add_exercise(name: str, exercise: Exercise) -> None:
    """From now on, `check` judges a function with this name. Adding it again replaces it."""
    if not (isinstance(name, str) and name.isidentifier() and isinstance(exercise, Exercise)):
        raise TypeError(
            "add_exercise takes the name of the learner's function, and an Exercise: "
            'add_exercise("tan", Exercise(solution, probes)).'
        )
    if name in known_exercises():
        raise ValueError(f"The course has an exercise called {name!r}. Choose another name.")
    forget_answer_keys()  # the same Exercise may come again, with more probes in its list
    validate(name, exercise)
    ADDED[name] = exercise


def validate(name: str, exercise: Exercise) -> None:
    """Raise an error unless the solution passes and each known mistake gets its own message."""
    _validate_types(exercise)
    for solution in exercise.solution, *exercise.alternatives:
        if not (feedback := judge(name, exercise, solution)):
            raise ValueError(
                "A solution fails its own exercise. It must work on every probe, and give the "
                f"same result each time.\n{feedback}"
            )
    if exercise.planted:
        feedback = judge(name, exercise, exercise.planted)
        if feedback.status != "untried" or not feedback.evidence:
            raise ValueError(f"The planted bug must give a wrong number on some probe.\n{feedback}")
    for number, (function, message) in enumerate(exercise.mistakes, 1):
        feedback = judge(name, exercise, function)
        which = f"Mistake {number} ({message!r})"
        if feedback.passed:
            raise ValueError(f"{which} is right on every probe. Add a probe that shows it.")
        if feedback.message != message:
            raise ValueError(
                f"{which} would never be reported. On the first probe that it fails, it must "
                "return numbers, and some probe must tell it from the planted bug and from "
                f"the mistakes before it. It gets this instead:\n{feedback}"
            )


def _validate_types(exercise: Exercise) -> None:
    for field in "probes", "mistakes", "alternatives":
        items = getattr(exercise, field)
        if not isinstance(items, Sequence) or isinstance(items, str | Mistake):
            raise TypeError(f"{field} must be a list, but is {show(items)}.")
    if not all(map(callable, [exercise.solution, *exercise.alternatives])):
        raise TypeError("A solution must be a function: write solution=tan, not tan(...).")
    if not exercise.probes:
        raise ValueError("probes is empty, so any answer would pass. List some inputs to try.")
    for probe in exercise.probes:
        if not isinstance(probe, tuple):
            raise TypeError(
                f"Each probe is a tuple of arguments. For one argument, write ({show(probe)},)."
            )
    for mistake in exercise.mistakes:
        match mistake:
            case (function, str()) if callable(function):
                continue
        raise TypeError(f"Write each mistake as Mistake(function, message), not {show(mistake)}.")
    if not isinstance(exercise.tips, Mapping):
        raise TypeError('Write tips as a dictionary, such as {"IndexError": "Count from 0."}.')
    for pattern in exercise.tips:
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"{pattern!r} in tips is no regular expression: {error}.") from None
    if not (isinstance(exercise.tolerance, int | float) and 0 <= exercise.tolerance < 1):
        raise ValueError(
            f"tolerance must be a small number, such as 1e-6, but is {exercise.tolerance!r}."
        )
