"""Try a learner's function on many inputs, and say what happened."""

import difflib
import inspect
from collections.abc import Iterator, Mapping

import numpy as np

from .answer_key import answer_key
from .course import known_exercises
from .exercise import Exercise, Function, NotAsAsked
from .feedback import Feedback, Status, evidence, shorten, show
from .remarks import Trial, remark
from .running import StillRunning, run
from .source import has_caret, is_edited, leftover_tip
from .tips import CARET, failed_line, tip_for

SAME_MISTAKE = 1e-9  # two ways to make one mistake can round further apart than two right answers
ONLY_PRINTS = "print only shows a result. Hand it back with return."
NO_RETURN = (
    "Nothing comes back: a return is missing, or it returns None. Methods that change a list in "
    "place, such as .reverse() and .sort(), give None, so call them first and then return the list."
)
BUILDS_ON = "This builds on {}, which is not right yet. Mend that first, or take its solution."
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
        for earlier in filter(answers.__contains__, exercises[name].needs):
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


def judge(name: str, exercise: Exercise, function: Function) -> Feedback:
    remaining = _trials(exercise, function)
    trials = []
    for trial in remaining:
        trials.append(trial)
        if not trial.passed:
            break
    else:
        return _praise(name, trials)
    outcome, truth = trial
    is_begun = function is not exercise.planted and is_edited(function, name)
    unsolved: Status = "wrong" if is_begun else "untried"
    if _is_unfinished(trial):
        return Feedback(unsolved, f"Make {name} return your answer, then run this cell again.")
    if isinstance(outcome.error, NotAsAsked):
        return Feedback("wrong", str(outcome.error), evidence(name, truth.probe, outcome.printed))
    leftover = leftover_tip(function, exercise.symbols)
    if outcome.error:
        message = _describe_error(outcome.error, exercise, leftover)
        return Feedback("error", message, evidence(name, truth.probe, outcome.printed))
    digits = _digits_that_decide(trial)
    results = show(outcome.value, digits), show(truth.outcome.value, digits)
    proof = evidence(name, truth.probe, outcome.printed, *results)
    trials += remaining  # only now: a later call could change the value that is shown
    if all(other.value is None for other, _ in trials):
        return Feedback("wrong", ONLY_PRINTS if outcome.printed else NO_RETURN, proof)
    if exercise.planted and _behaves_like(exercise.planted, exercise, trial, trials):
        return Feedback(unsolved, "The planted bug is still there. This input shows it.", proof)
    return Feedback("wrong", leftover or _diagnose(exercise, function, trial, trials), proof)


def _trials(exercise: Exercise, function: Function) -> Iterator[Trial]:
    outcome = None
    for truth in answer_key(exercise):
        if not (outcome and isinstance(outcome.error, StillRunning)):  # wait for one loop only
            outcome = run(exercise, function, truth.probe)
        yield Trial(outcome, truth)


def _praise(name: str, trials: list[Trial]) -> Feedback:
    message = f"{name} gave the true answer for all {len(trials)} inputs."
    if any(
        show(outcome.inputs) != show(truth.probe) == show(truth.outcome.inputs)
        for outcome, truth in trials
    ):
        message += (
            " But it also changes the list or array that it is given, which would spoil your own "
            "data. Work on a copy."
        )
    outcome, truth = trials[0]
    proof = evidence(name, truth.probe, outcome.printed) if outcome.printed else ""
    return Feedback("right", message, proof)


def _is_unfinished(trial: Trial) -> bool:
    value = trial.outcome.value
    parts = value if isinstance(value, tuple | list) else [value]
    return isinstance(trial.outcome.error, NotImplementedError) or any(p is ... for p in parts)


def _describe_error(error: BaseException, exercise: Exercise, leftover: str) -> str:
    if isinstance(error, StillRunning):
        return (
            "It was still running after several seconds, so it was stopped. Does a loop never end?"
        )
    where = f" (in the line: {shorten(line)})" if (line := failed_line(error)) else ""
    tip = leftover or tip_for(error, exercise.pairs, exercise.symbols, exercise.tips)
    return f"{type(error).__name__}: {shorten(str(error), 600)}{where} {tip}".strip()


def _digits_that_decide(trial: Trial) -> int:
    """Six, or as many as it takes for every wrong entry to look wrong."""
    yours, true = trial.outcome.numbers, trial.truth.numbers
    if yours is None or yours.shape != true.shape:
        return 6
    wrong = ~trial.truth.near(yours.entries, true.entries)
    entries = list(zip(yours.entries[wrong], true.entries[wrong]))
    return next((n for n in range(6, 17) if all(show(a, n) != show(b, n) for a, b in entries)), 17)


def _diagnose(exercise: Exercise, function: Function, shown: Trial, trials: list[Trial]) -> str:
    if has_caret(function):
        return CARET
    for mistake, message in exercise.mistakes:
        if _behaves_like(mistake, exercise, shown, trials):
            return message
    if all(_passes_on_floats(exercise, function, trial) for trial in trials):
        return (
            "Right for arrays of floats, but this input has an array of integers. A copy of it, or "
            "np.zeros_like of it, holds integers too, and cuts off any fraction that is put in."
        )
    with np.errstate(all="ignore"):
        return remark(shown, trials, exercise.pairs, exercise.advice)


def _behaves_like(other: Function, exercise: Exercise, shown: Trial, trials: list[Trial]) -> bool:
    """Whether the answer matches `other` on the probe shown, and wherever else `other` works."""
    for trial in [shown, *trials]:
        theirs = run(exercise, other, trial.truth.probe).numbers
        if theirs is None:
            same = trial is not shown
        elif trial.outcome.error:  # where NumPy gives NaN or infinity, math raises an error
            same = not np.isfinite(theirs.entries).all()
        else:
            same = trial.truth.agree(trial.outcome.numbers, theirs, SAME_MISTAKE)
        if not same:
            return False
    return True


def _passes_on_floats(exercise: Exercise, function: Function, trial: Trial) -> bool:
    if trial.passed:
        return True
    probe = trial.truth.probe
    integers = [isinstance(x, np.ndarray) and x.dtype.kind == "i" for x in probe]
    floats = tuple(x.astype(float) if is_int else x for x, is_int in zip(probe, integers))
    return any(integers) and trial.truth.accepts(run(exercise, function, floats).numbers)
