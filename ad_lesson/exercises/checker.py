"""Try a learner's function on many inputs, and say what happened."""

import difflib
import inspect
from collections.abc import Mapping

import numpy as np

from . import running
from .course import course_exercises, known_exercises
from .exercise import Exercise, Function, NotAsAsked
from .feedback import Feedback, Status, evidence, shorten, show
from .mistakes import SECOND_FAULT, Suspect, known_mistake
from .remarks import remark
from .running import run
from .source import global_names, has_caret, is_edited, leftover_tip, makes_an_array
from .time_limit import StillGrowing, StillRunning
from .tips import CARET, failed_line, tip_for
from .trial import Trial, trials_of

ONLY_PRINTS = "print only shows a result. Hand it back with return."
NO_RETURN = (
    "Nothing comes back: a return is missing, or it returns None. Methods that change a list in "
    "place, such as .reverse() and .sort(), give None, so call them first and then return the list."
)
BUILDS_ON = "This builds on {}, which is not right yet. Mend that first, or take its solution."
STILL_PLANTED = "The planted bug is still there. This input shows it."
ONLY_FLOATS = (
    "Right for arrays of floats, but this input has an array of integers. A copy of it, or "
    "np.zeros_like of it, holds integers too, and cuts off any fraction that is put in."
)
PAIR_IN_NUMPY = "Did a pair go into a NumPy function? That takes it for two values."
ADDED: dict[str, Exercise] = {}  # by add_exercise


def check(function: Function, name: str | None = None) -> Feedback:
    """Judge the answer to the exercise that has this function's name, or else the given name."""
    if not callable(function):
        raise TypeError("check needs the function itself: write check(cube), not check(cube(2)).")
    exercises = known_exercises() | ADDED
    if name is None:
        frame = inspect.currentframe()
        variables = frame.f_back.f_locals if frame and frame.f_back else {}
        name = _name_of(function, variables, exercises)
    if name not in exercises:
        close = difflib.get_close_matches(str(name), exercises, n=1)
        raise ValueError(
            f"No exercise is called {name!r}.{f' Did you mean {close[0]!r}?' if close else ''} "
            "Keep the name that the stub has, or give that name too, as in "
            f"check(my_answer, {(close or ['cube'])[0]!r}). If your teacher set the exercise, "
            "first run the cell that adds it."
        )
    feedback = judge(name, exercises[name], function)
    if feedback.status in ("wrong", "error"):
        answers = getattr(function, "__globals__", {})
        for earlier in filter(answers.__contains__, _built_on(name, exercises[name], function)):
            if not judge(earlier, exercises[earlier], answers[earlier]):
                return Feedback("wrong", BUILDS_ON.format(earlier)).about(name, function)
    return feedback.about(name, function)


def _name_of(
    function: Function, variables: Mapping[str, object], exercises: Mapping[str, Exercise]
) -> str:
    """A lambda or a decorated function goes by the name of the variable that holds it."""
    own = getattr(function, "__name__", type(function).__name__)
    held_as = (name for name in exercises if variables.get(name) is function)
    return own if own in exercises else next(held_as, own)


def _built_on(name: str, exercise: Exercise, function: Function) -> list[str]:
    """The earlier exercises that the task needs, and those of its lesson that the answer calls."""
    course = course_exercises()
    if name not in course:
        return list(exercise.needs)
    before = list(course)[: list(course).index(name)]
    in_lesson = [other for other in before if course[other].lesson == course[name].lesson]
    return [other for other in in_lesson if other in (*exercise.needs, *global_names(function))]


def judge(name: str, exercise: Exercise, function: Function) -> Feedback:
    remaining = trials_of(function, exercise)
    trials = []
    for trial in remaining:
        trials.append(trial)
        if not trial.passed:
            break
    else:
        return _praise(name, trials)
    outcome, truth, _ = trial
    is_begun = function is not exercise.planted and is_edited(function, name)
    unsolved: Status = "wrong" if is_begun else "untried"
    if _is_unfinished(trial):
        return Feedback(unsolved, f"Make {name} return your answer, then run this cell again.")
    if isinstance(outcome.error, NotAsAsked):
        return Feedback("wrong", str(outcome.error), evidence(name, truth.probe, outcome.printed))
    leftover = leftover_tip(function, exercise.symbols)
    if outcome.error:
        message = _describe_error(outcome.error, exercise, function, leftover)
        return Feedback("error", message, evidence(name, truth.probe, outcome.printed))
    digits = _digits_that_decide(trial)
    results = show(outcome.value, digits), show(truth.outcome.value, digits)
    proof = evidence(name, truth.probe, outcome.printed, *results)
    trials += remaining  # only now: a later call could change the value that is shown
    if all(other.value is None for other, *_ in trials):
        return Feedback("wrong", ONLY_PRINTS if outcome.printed else NO_RETURN, proof)
    shown_first = [trial, *(other for other in trials if other is not trial)]
    with np.errstate(all="ignore"):
        planted = exercise.planted and Suspect(exercise.planted, exercise, shown_first)
        if planted and planted.matches_everywhere():
            return Feedback(unsolved, STILL_PLANTED, proof)
        cause = leftover or _known_cause(exercise, function, shown_first)
        if not cause and planted and planted.matches_where_shown():
            cause = f"{STILL_PLANTED} {SECOND_FAULT}"
        return Feedback("wrong", cause or _what_differs(exercise, function, trial, trials), proof)


def _praise(name: str, trials: list[Trial]) -> Feedback:
    message = f"{name} gave the true answer for all {len(trials)} inputs."
    if any(
        show(outcome.inputs) != show(truth.probe) == show(truth.outcome.inputs)
        for outcome, truth, _ in trials
    ):
        message += (
            " But it also changes the list or array that it is given, which would spoil your own "
            "data. Work on a copy."
        )
    outcome, truth, _ = trials[0]
    proof = evidence(name, truth.probe, outcome.printed) if outcome.printed else ""
    return Feedback("right", message, proof)


def _is_unfinished(trial: Trial) -> bool:
    value = trial.outcome.value
    parts = value if isinstance(value, tuple | list) else [value]
    return isinstance(trial.outcome.error, NotImplementedError) or any(p is ... for p in parts)


def _describe_error(
    error: BaseException, exercise: Exercise, function: Function, leftover: str
) -> str:
    if isinstance(error, StillGrowing):
        return "It was stopped in a loop that kept filling the memory. Does a list grow for ever?"
    if isinstance(error, StillRunning):
        return (
            f"It was stopped after {running.SECONDS_ALLOWED} seconds on this input. Either a loop "
            "does not end, or it takes far more steps than this exercise needs."
        )
    where = f" (in the line: {shorten(line)})" if (line := failed_line(error, function)) else ""
    tip = leftover or tip_for(error, exercise.pairs, exercise.symbols, exercise.tips)
    words = str(error).replace("'Named'", "'function'")  # to the learner, that is all it is
    return f"{type(error).__name__}: {shorten(words, 600)}{where} {tip}".strip()


def _digits_that_decide(trial: Trial) -> int:
    """Six, or as many as it takes for every wrong entry to look wrong."""
    yours, true = trial.outcome.numbers, trial.truth.numbers
    if yours is None or yours.shape != true.shape:
        return 6
    wrong = ~trial.truth.near(yours.entries, true.entries)
    entries = list(zip(yours.entries[wrong], true.entries[wrong]))
    return next((n for n in range(6, 17) if all(show(a, n) != show(b, n) for a, b in entries)), 17)


def _known_cause(exercise: Exercise, function: Function, trials: list[Trial]) -> str:
    if has_caret(function):
        return CARET
    if message := known_mistake(exercise, trials):
        return message
    if all(_passes_on_floats(exercise, function, trial) for trial in trials):
        return ONLY_FLOATS
    return ""


def _what_differs(exercise: Exercise, function: Function, shown: Trial, trials: list[Trial]) -> str:
    text = remark(exercise, shown, trials)
    is_array = isinstance(shown.outcome.value, np.ndarray)
    if exercise.pairs and is_array and not makes_an_array(function):
        return f"{text} {PAIR_IN_NUMPY}"
    return text


def _passes_on_floats(exercise: Exercise, function: Function, trial: Trial) -> bool:
    if trial.passed:
        return True
    probe = trial.truth.probe
    integers = [isinstance(x, np.ndarray) and x.dtype.kind == "i" for x in probe]
    floats = tuple(x.astype(float) if is_int else x for x, is_int in zip(probe, integers))
    return any(integers) and trial.truth.accepts(run(exercise, function, floats).numbers)
