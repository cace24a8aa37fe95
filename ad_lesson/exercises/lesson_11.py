from typing import Any

import numpy as np

from ..weights import fit_weights
from .exercise import Exercise, Mistake, arrays

SERIES = [
    (np.array([[1.0, 3.0], [2.0, 6.0], [3.0, 5.0], [4.0, 8.0]]), np.array([2.0, 4.0, 3.0, 4.0]), 2),
    *((X, y, 7) for X, y in arrays((11, 3), 11)),
]


def misses(X: Any, y: Any, fitted: slice, judged: slice) -> Any:
    return (y - X @ fit_weights(X[fitted], y[fitted]).x)[judged]


def rms(values: Any) -> float:
    return np.sqrt(np.mean(values**2))


EXERCISES = {
    "effective_count": Exercise(
        solution=lambda x: x.sum() ** 2 / (x @ x),
        probes=[(np.array([0.5, 0.25, 0.25]),), *((np.abs(x),) for (x,) in arrays(5) + arrays(9))],
        mistakes=[
            Mistake(
                lambda x: 1 / (x @ x),
                "That assumes a total of 1. Divide the weights by their sum first.",
            ),
            Mistake(
                lambda x: x @ x / x.sum() ** 2,
                "That is the chance of a match. The count is one over it.",
            ),
        ],
    ),
    "held_out_error": Exercise(
        solution=lambda X, y, split: rms(misses(X, y, slice(split), slice(split, None))),
        probes=SERIES,
        planted=lambda X, y, split: rms(misses(X, y, slice(None), slice(split, None))),
        mistakes=[
            Mistake(
                lambda X, y, split: rms(misses(X, y, slice(split), slice(split))),
                "That judges the weights on the rows that they were fitted to.",
            ),
            Mistake(
                lambda X, y, split: rms(misses(X, y, slice(split, None), slice(split, None))),
                "That fits the held-out rows. Fit the rows before the split.",
            ),
        ],
    ),
    "average_effect": Exercise(
        solution=lambda X, y, start: misses(X, y, slice(start), slice(start, None)).mean(),
        probes=SERIES,
        mistakes=[
            Mistake(
                lambda X, y, start: -misses(X, y, slice(start), slice(start, None)).mean(),
                "The sign is reversed: take what happened, less the stand-in.",
            ),
            Mistake(
                lambda X, y, start: misses(X, y, slice(None), slice(start, None)).mean(),
                "The weights have seen the rows after the change, so they hide part of it.",
            ),
            Mistake(
                lambda X, y, start: misses(X, y, slice(start), slice(None)).mean(),
                "Average over the rows from the change on, not over all of them.",
            ),
        ],
    ),
}
