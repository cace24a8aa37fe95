"""The exercises of lesson 11."""

import numpy as np

from ...checks import Floats
from ...exercises.dice import ANY_UNIT, Dice
from ...exercises.exercise import Exercise, Mistake, Probe
from ...exercises.probes import SOLVERS_DIGITS, USUAL_DIGITS, arrays, vectors
from ...weights import fit_weights

SERIES = [
    (  # y follows the first column before the split, and the second after it
        np.array([[1.0, 2.0], [2.0, 3.0], [3.0, 6.0], [4.0, 7.0]]),
        np.array([1.0, 2.0, 6.0, 7.0]),
        2,
    ),
    *((X, y, split) for split, (X, y) in enumerate(arrays((8, 3), 8), start=4)),
    *((X, y, 3) for X, y in arrays((7, 2), 7, seed=1)),
]
ANY_SOLVER = 1e-6  # minimize_on_simplex, or SciPy, finds the same weights to about this
ALL = slice(None)


def before(row: int) -> slice:
    return slice(row)


def from_row(row: int) -> slice:
    return slice(row, None)


def misses(X: Floats, y: Floats, fitted: slice, judged: slice) -> Floats:
    """y minus the mix on the `judged` rows, with weights learned on the `fitted` rows."""
    return (y - X @ fit_weights(X[fitted], y[fitted]).x)[judged]


def rms(values: Floats) -> float:
    return np.sqrt(np.mean(values**2))


def draw_series(dice: Dice) -> Probe | None:
    """The earlier rows must settle the weights, or right answers could differ."""
    columns = dice.length(1, 6)
    split = columns + dice.length(1, 10)
    table = dice.array(split + dice.length(1, 8), columns + 1, decades=2)
    X, y = table[:, :-1], table[:, -1]
    return (X, y, split) if np.linalg.cond(X[:split]) < 20 else None


EXERCISES = {
    "effective_count": Exercise(
        solution=lambda x: x.sum() ** 2 / (x @ x),
        probes=[(np.array([0.5, 0.25, 0.25]),), *((np.abs(x),) for x in vectors(4, 1, 9))],
        symbols={
            "k": "k is the total of the weights, which you can work out: k = x.sum()",
            "p": "p is the task's name for the probabilities. Define it first: p = x / x.sum()",
        },
        draw=lambda dice: (dice.weights(dice.length(), ANY_UNIT),),
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda x: 1 / (x @ x),
                "That assumes a total of 1. Divide the weights by their sum first.",
            ),
            Mistake(
                lambda x: x.sum() / (x @ x),
                "Right only for a total of 1. Divide the weights by their sum before you square "
                "them.",
            ),
            Mistake(
                lambda x: x @ x / x.sum() ** 2,
                "That is the chance of a match. The count is one over it.",
            ),
        ],
    ),
    "held_out_error": Exercise(
        solution=lambda X, y, split: rms(misses(X, y, before(split), from_row(split))),
        probes=SERIES,
        tolerance=ANY_SOLVER,
        planted=lambda X, y, split: rms(misses(X, y, ALL, from_row(split))),
        draw=draw_series,
        draws=20,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda X, y, split: rms(misses(X, y, before(split), before(split))),
                "That judges the weights on the rows that they were fitted to.",
            ),
            Mistake(
                lambda X, y, split: rms(misses(X, y, from_row(split), from_row(split))),
                "That fits the held-out rows. Fit the rows before the split.",
            ),
            Mistake(
                lambda X, y, split: rms(misses(X, y, before(split + 1), from_row(split))),
                "One held-out row still leaks into the fit: row number split itself.",
            ),
        ],
    ),
    "average_effect": Exercise(
        solution=lambda X, y, start: misses(X, y, before(start), from_row(start)).mean(),
        probes=SERIES,
        tolerance=ANY_SOLVER,
        draw=draw_series,
        draws=20,
        digits=SOLVERS_DIGITS,
        mistakes=[
            Mistake(
                lambda X, y, start: -misses(X, y, before(start), from_row(start)).mean(),
                "The sign is reversed: the effect is what happened, minus what the weighted mix "
                "predicts.",
            ),
            Mistake(
                lambda X, y, start: misses(X, y, ALL, from_row(start)).mean(),
                "The weights have seen the rows after the change, so they can hide part of it. Fit "
                "the rows before start only.",
            ),
            Mistake(
                lambda X, y, start: misses(X, y, before(start), ALL).mean(),
                "Average over the rows from the change on, not over all of them.",
            ),
        ],
    ),
}
