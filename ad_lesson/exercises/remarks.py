"""Say what is wrong with a result that is no known mistake.

A remark is either about the one input that the learner is shown, or it holds on every probe.
"""

from collections.abc import Iterator

import numpy as np

from .exercise import Exercise
from .parts import ORDINALS, Row, common_factor, in_words, names_of_parts, parts_of
from .running import Numbers
from .trial import Trial

CLOSE = 1e-3  # relative: a result this near has the right idea, and too few digits
BY_HAND = "Work through this input by hand, and see where your code takes another path."


def remark(exercise: Exercise, shown: Trial, trials: list[Trial]) -> str:
    yours, true = shown.outcome.numbers, shown.truth.numbers
    if yours is None:
        return _not_numbers(shown.outcome.value)
    if yours.shape != true.shape:
        return _one_entry_alone(trials) or _wrong_shape(shown, yours, exercise.pairs)
    if not np.isfinite(yours.entries).all():
        return (
            "For this input, the result is NaN or infinite. Look for a division by 0, an "
            "overflow, or the root or logarithm of a negative number."
        )
    right = sum(trial.passed for trial in trials)
    tally = f"Right for {right} of the {len(trials)} inputs, but not for this one. "
    return (
        exercise.advice
        or _pattern(exercise, shown, trials)
        or _parts_that_differ(exercise, shown, trials)
        or _parts_that_differ_here(exercise, shown)
        or tally * (right > len(trials) / 2) + BY_HAND
    )


def _not_numbers(value: object) -> str:
    if value is None:
        return "For this input, nothing is returned. Does every path end in a return?"
    if isinstance(value, Iterator):
        return (
            "The result is an iterator, which makes its entries only when asked. Wrap it in "
            "list(...), or use square brackets."
        )
    if callable(value):
        return "The result is a function. Call it, and return what it gives."
    return "For this input, the result is not made of real numbers in a tuple, list or array."


def _one_entry_alone(trials: list[Trial]) -> str:
    if any(truth.numbers.shape != (2,) for _, truth, _ in trials):
        return ""
    for place in 0, 1:
        if all(
            truth.agree(outcome.numbers, Numbers((), truth.numbers.entries[[place]]))
            for outcome, truth, _ in trials
        ):
            return (
                f"That is the {ORDINALS[place]} entry alone, and the {ORDINALS[1 - place]} is "
                "missing. Return both, with a comma between them."
            )
    return ""


def _wrong_shape(shown: Trial, yours: Numbers, pairs: bool) -> str:
    true = shown.truth.numbers
    value = shown.outcome.value
    text = f"For this input, the result should be {_form(true)}, but it is {_form(yours)}."
    if (
        pairs
        and isinstance(value, tuple)
        and true.shape == (2,)
        and len(value) > 2
        and len(value) % 2 == 0
    ):
        return f"{text} On tuples, + joins and * repeats: use add and mul."
    return text


def _form(numbers: Numbers) -> str:
    match numbers.shape:
        case ():
            return "one number"
        case (int(length),):
            return f"a row of {length} number{'' if length == 1 else 's'}"
        case (int(), *_):
            return f"a table of {' × '.join(map(str, numbers.shape))} numbers"
    return f"made of parts with the shapes {', '.join(map(str, numbers.shape))}"


def _pattern(exercise: Exercise, shown: Trial, trials: list[Trial]) -> str:
    """A way of being wrong that all the probes share."""
    if not (rows := _rows([shown, *trials])):
        return ""
    results = [(truth, yours.entries, true.entries) for truth, _, yours, true in rows]
    looks_close = np.allclose(*results[0][1:], rtol=10 * CLOSE, atol=0)
    if looks_close and all(truth.near(yours, true, CLOSE).all() for truth, yours, true in results):
        return f"Close, but not exact. {_digits_needed(exercise)}"
    if all(truth.near(yours[::-1], true).all() for truth, yours, true in results):
        return "The entries are right, but in reverse order."
    if factor := common_factor(rows):
        return f"The result {in_words(factor)}."
    return ""


def _digits_needed(exercise: Exercise) -> str:
    if exercise.digits:
        return f"This exercise needs {exercise.digits} significant digits."
    if exercise.tolerance > Exercise.tolerance:
        return "This exercise needs more digits."
    return "This exercise needs every digit, so nothing in it may be rounded or estimated."


def _parts_that_differ(exercise: Exercise, shown: Trial, trials: list[Trial]) -> str:
    """Call a part right only if it is right on every probe."""
    names = names_of_parts(exercise, trials)
    if not (names and _rows(trials)):
        return ""
    rows = {name: _rows(trials, place) for place, name in enumerate(names)}
    wrong = [name for name in names if not all(map(_is_right, rows[name]))]
    right = [name for name in names if name not in wrong]
    wrong_here = [name for name in wrong if not _is_right(_rows([shown], names.index(name))[0])]
    if not (right and wrong_here):
        return ""
    praise = f"The {right[0]} is right."
    if len(right) > 1 and len(wrong) == 1:
        praise = "All parts but one are right."
    name = wrong_here[0]
    short = name.removesuffix(" entry")
    if len(wrong) == 1 and (factor := common_factor(rows[name])):
        return f"{praise} The {short} {in_words(factor)}."
    hint = exercise.parts.get(name, "") if names[0] in right else ""
    return f"{praise} Look again at the {short}. {hint}".strip()


def _parts_that_differ_here(exercise: Exercise, shown: Trial) -> str:
    """A result of several arrays is hard to read, so say where to look."""
    names = list(exercise.parts)
    wrong = [name for place, name in enumerate(names) if not _is_right(_rows([shown], place)[0])]
    return f"For this input, only the {wrong[0]} is wrong." if len(wrong) == 1 else ""


def _rows(trials: list[Trial], place: int | None = None) -> list[Row]:
    """This part of each result, or all of it. Empty unless every result has the true shape."""
    rows = [
        (truth, slice(None) if place is None else parts_of(truth)[place], yours, truth.numbers)
        for outcome, truth, _ in trials
        if (yours := outcome.numbers) and yours.shape == truth.numbers.shape
    ]
    return rows if len(rows) == len(trials) else []


def _is_right(row: Row) -> bool:
    truth, part, yours, true = row
    return bool(truth.near(yours.entries[part], true.entries[part]).all())
