"""Say what is wrong with a result that is no known mistake.

A remark is either about the one input that the learner is shown, or it holds on every probe.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .answer_key import Truth
from .running import Numbers, Outcome

CLOSE = 1e-3  # relative: a result this near has the right idea, and too few digits
BY_HAND = "Work through this input by hand, and see where your code takes another path."
ORDINALS = "first", "second", "third", "fourth"


class Trial(NamedTuple):
    """One probe: what the answer did, and what it should have done."""

    outcome: Outcome
    truth: Truth

    @property
    def passed(self) -> bool:
        return self.truth.accepts(self.outcome.numbers)


class Row(NamedTuple):
    yours: Floats
    true: Floats
    truth: Truth


def remark(shown: Trial, trials: list[Trial], pairs: bool, advice: str) -> str:
    yours, true = shown.outcome.numbers, shown.truth.numbers
    if yours is None:
        return _not_numbers(shown.outcome.value)
    if yours.shape != true.shape:
        return _one_entry_alone(trials) or _wrong_shape(shown, yours, pairs)
    if not np.isfinite(yours.entries).all():
        return (
            "For this input, the result is NaN or infinite. Look for a division by 0, an "
            "overflow, or the root or logarithm of a negative number."
        )
    right = sum(trial.passed for trial in trials)
    tally = f"Right for {right} of the {len(trials)} inputs, but not for this one. "
    text = advice or _pattern(shown, trials) or tally * (right > len(trials) / 2) + BY_HAND
    if pairs and isinstance(shown.outcome.value, np.ndarray):
        return f"{text} Did a pair go into a NumPy function? That takes it for two values."
    return text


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
    if any(truth.numbers.shape != (2,) for _, truth in trials):
        return ""
    for place in 0, 1:
        if all(
            truth.agree(outcome.numbers, Numbers((), truth.numbers.entries[[place]]))
            for outcome, truth in trials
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


def _pattern(shown: Trial, trials: list[Trial]) -> str:
    """A way of being wrong that all the probes share."""
    rows = [
        Row(outcome.numbers.entries, truth.numbers.entries, truth)
        for outcome, truth in [shown, *trials]
        if outcome.numbers and outcome.numbers.shape == truth.numbers.shape
    ]
    if len(rows) <= len(trials):
        return ""
    looks_close = np.allclose(rows[0].yours, rows[0].true, rtol=10 * CLOSE, atol=0)
    if looks_close and all(truth.near(yours, true, CLOSE).all() for yours, true, truth in rows):
        return "Close, but not exact. An approximation or a rounded constant would do that."
    if all(truth.near(yours[::-1], true).all() for yours, true, truth in rows):
        return "The entries are right, but in reverse order."
    if factor := _common_factor(rows):
        return f"The result {factor}."
    if {truth.numbers.shape for *_, truth in rows} not in ({(2,)}, {(3,)}, {(4,)}):
        return ""
    right = np.all([truth.near(yours, true) for yours, true, truth in rows], axis=0)
    if (~right).sum() != 1:
        return ""
    bad = int(right.argmin())
    good = f"The {ORDINALS[1 - bad]} entry is" if len(right) == 2 else "All entries but one are"
    if factor := _common_factor(
        [Row(row.yours[[bad]], row.true[[bad]], row.truth) for row in rows]
    ):
        return f"{good} right. The {ORDINALS[bad]} {factor}."
    return f"{good} right. Look again at the {ORDINALS[bad]}."


def _common_factor(rows: list[Row]) -> str:
    all_yours, all_true = (np.concatenate([row[side] for row in rows]) for side in (0, 1))
    factor = np.dot(all_yours, all_true) / np.dot(all_true, all_true)
    if not all(truth.near(yours / factor, true).all() for yours, true, truth in rows):
        return ""
    if abs(factor - 1) < CLOSE:  # it would print as 1
        return ""
    if np.isclose(factor, -1):
        return "has the right size, but the wrong sign"
    return f"is always {factor:.6g} times what it should be"
