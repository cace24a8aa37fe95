"""Compare results part by part, such as the value and the derivative of a pair."""

from itertools import accumulate

import numpy as np

from .answer_key import Truth
from .exercise import Exercise
from .running import Numbers, as_numbers
from .trial import Trial

ORDINALS = "first", "second", "third", "fourth"
NEARLY_ONE = 1e-3  # a factor this near would print as 1
# On one probe: the part to look at, a result, and the result that it may be a multiple of.
Row = tuple[Truth, slice, Numbers, Numbers]


def names_of_parts(exercise: Exercise, trials: list[Trial]) -> list[str]:
    """The exercise's own names, or else ordinals if every result is a few plain numbers."""
    if exercise.parts:
        return list(exercise.parts)
    shapes = {trial.truth.numbers.shape for trial in trials}
    if shapes not in ({(2,)}, {(3,)}, {(4,)}):
        return []
    return [f"{ordinal} entry" for ordinal in ORDINALS[: trials[0].truth.numbers.entries.size]]


def parts_of(truth: Truth) -> list[slice]:
    """Where each part of the result lies among its entries."""
    sizes = [numbers.entries.size for numbers in map(as_numbers, truth.outcome.value) if numbers]
    return [slice(end - size, end) for size, end in zip(sizes, accumulate(sizes))]


def with_part(numbers: Numbers, part: slice, other: Numbers) -> Numbers:
    entries = numbers.entries.copy()
    entries[part] = other.entries[part]
    return Numbers(numbers.shape, entries)


def ratio(rows: list[Row]) -> float | None:
    """The one number, if there is one, that turns the second result of every row into the first."""
    all_yours = np.concatenate([yours.entries[part] for _, part, yours, _ in rows])
    all_theirs = np.concatenate([theirs.entries[part] for _, part, _, theirs in rows])
    factor = np.dot(all_yours, all_theirs) / np.dot(all_theirs, all_theirs)
    if not np.isfinite(factor) or factor == 0:
        return None
    for truth, part, yours, theirs in rows:
        if not truth.near(yours.entries[part] / factor, theirs.entries[part]).all():
            return None
    return float(factor)


def common_factor(rows: list[Row]) -> float | None:
    """A ratio that is worth a remark."""
    factor = ratio(rows)
    return factor if factor and abs(factor - 1) > NEARLY_ONE else None


def in_words(factor: float) -> str:
    if np.isclose(factor, -1):
        return "has the right size, but the wrong sign"
    return f"is always {factor:.6g} times what it should be"
