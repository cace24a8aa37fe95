"""Try a learner's function on many inputs, and say what happened."""

import copy
import difflib
import html
import traceback
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from .exercise import Exercise, Function

TOLERANCE = 1e-12  # room for any order of rounding, and none for a finite difference
TIPS = {
    "for ^": "Python writes a power as x**3.",
    "cannot unpack non-iterable": "A rule for pairs was given a plain number. For a number, use "
    "math.sin and its kin, or make it a pair with constant(...).",
    "can't multiply sequence": "On pairs, use mul(I, J) in place of *.",
    "is not defined": "Check the spelling, and run the cells above this one.",
}
LOOKS = {
    "untried": ("○ Not yet tried", "#8C8C8C"),
    "error": ("! Raised an error", "#E69F00"),
    "wrong": ("✗ Not right yet", "#D55E00"),
    "right": ("✓ Right", "#009E73"),
}


@dataclass(frozen=True, repr=False)
class Feedback:
    status: str  # a key of LOOKS
    message: str
    evidence: str = ""

    @property
    def passed(self) -> bool:
        return self.status == "right"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{LOOKS[self.status][0]}. {self.message}\n{self.evidence}".strip()

    def _repr_html_(self) -> str:
        title, colour = LOOKS[self.status]
        evidence = f'<pre style="margin: 0.5em 0 0">{html.escape(self.evidence)}</pre>'
        return (
            f'<div style="border-left: 5px solid {colour}; padding: 0.4em 0.8em">'
            f"<b>{title}.</b> {html.escape(self.message)}{evidence if self.evidence else ''}</div>"
        )


@cache
def known_exercises() -> dict[str, Exercise]:
    files = sorted(Path(__file__).parent.glob("lesson_*.py"))
    modules = (import_module(f"{__package__}.{file.stem}") for file in files)
    return {name: exercise for module in modules for name, exercise in module.EXERCISES.items()}


def check(function: Function) -> Feedback:
    """Judge the answer to the exercise that has this function's name."""
    name, exercise = _find(function)
    for probe in exercise.probes:
        shown = [f"array({_show(x)})" if isinstance(x, np.ndarray) else _show(x) for x in probe]
        inputs = f"input:     {name}({', '.join(shown)})"
        try:
            yours = _result(exercise, function, probe)
        except NotImplementedError:
            yours = ...
        except Exception as error:
            return Feedback("error", _describe_error(error, function), inputs)
        if _is_blank(yours) and probe is exercise.probes[0]:
            return Feedback("untried", f"Make {name} return your answer, then run this cell again.")
        true = _result(exercise, exercise.solution, probe)
        if _agree(yours, true):
            continue
        digits = 16 if _agree(yours, true, 1e-4) else 6
        evidence = f"{inputs}\nyours:     {_show(yours, digits)}\nshould be: {_show(true, digits)}"
        if exercise.planted and _behaves_like(exercise, function, exercise.planted):
            return Feedback(
                "untried", "The planted bug is still there. This input shows it.", evidence
            )
        for mistake, message in exercise.mistakes:
            if _behaves_like(exercise, function, mistake):
                return Feedback("wrong", message, evidence)
        return Feedback("wrong", _describe_difference(yours, true), evidence)
    return Feedback("right", f"{name} gave the true answer for all {len(exercise.probes)} inputs.")


def _find(function: Any) -> tuple[str, Exercise]:
    if not callable(function):
        raise TypeError("check needs the function itself: write check(cube), not check(cube(2)).")
    name, exercises = getattr(function, "__name__", ""), known_exercises()
    if name not in exercises:
        close = difflib.get_close_matches(name, exercises, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"No exercise is called {name!r}. Keep the name that the stub has.{hint}")
    return name, exercises[name]


def _result(exercise: Exercise, function: Function, probe: tuple[Any, ...]) -> Any:
    with np.errstate(all="ignore"):  # an answer may change its inputs, so it gets copies
        return exercise.observe(function, *copy.deepcopy(probe))


def _behaves_like(exercise: Exercise, function: Function, other: Function) -> bool:
    try:
        return all(
            _agree(_result(exercise, function, probe), _result(exercise, other, probe), 1e-9)
            for probe in exercise.probes
        )
    except Exception:
        return False


def _is_blank(result: Any) -> bool:
    parts = result if isinstance(result, tuple | list) else [result]
    return result is None or any(part is ... for part in parts)


def _as_numbers(result: Any) -> Any:
    try:
        array = np.asarray(result)
    except (TypeError, ValueError):
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _agree(yours: Any, true: Any, tolerance: float = TOLERANCE) -> bool:
    yours, true = _as_numbers(yours), _as_numbers(true)
    if yours is None or true is None or yours.shape != true.shape:
        return False
    return bool(np.allclose(yours, true, rtol=tolerance, atol=tolerance / 10, equal_nan=True))


def _describe_difference(yours: Any, true: Any) -> str:
    numbers = _as_numbers(yours)
    if numbers is None or numbers.shape != np.shape(true):
        hint = (
            " On tuples, + joins and * repeats: use add and mul." if _is_joined(yours, true) else ""
        )
        return f"The result does not have the form that the task asks for.{hint}"
    if not np.isfinite(numbers).all():
        return "The result is NaN or infinite. Look for 0/0, an overflow, or a root of a negative."
    if _agree(yours, true, 1e-4):
        return "Close, but not exact. A finite difference or a rounded constant would do that."
    if isinstance(true, tuple) and len(true) == 2:
        if _agree(yours[::-1], true):
            return "The two entries are right, but in the wrong order."
        if _agree(yours[0], true[0]):
            return "The first entry is right. Look again at the second."
    return "Work through this input by hand, and see where your code takes another path."


def _is_joined(yours: Any, true: Any) -> bool:
    return isinstance(yours, tuple) and isinstance(true, tuple) and len(yours) > len(true) == 2


def _describe_error(error: Exception, function: Function) -> str:
    file = getattr(getattr(function, "__code__", None), "co_filename", None)
    lines = [
        f.line for f in traceback.extract_tb(error.__traceback__) if f.filename == file and f.line
    ]
    where = f" (in the line: {lines[-1]})" if lines else ""
    tips = [f" {tip}" for sign, tip in TIPS.items() if sign in str(error)]
    return f"{type(error).__name__}: {error}{where}{''.join(tips)}"


def _show(thing: Any, digits: int = 6) -> str:
    if isinstance(thing, np.ndarray | np.generic):
        thing = thing.tolist()
    if type(thing) in (tuple, list):
        inside = ", ".join(_show(part, digits) for part in thing[:12])
        inside += ", …" if len(thing) > 12 else ""
        return f"({inside})" if isinstance(thing, tuple) else f"[{inside}]"
    return f"{thing:z.{digits}g}" if isinstance(thing, float) else repr(thing)[:200]
