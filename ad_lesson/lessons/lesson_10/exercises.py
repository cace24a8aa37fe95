"""The exercises of lesson 10."""

from collections.abc import Callable

import numpy as np

from ...checks import Floats
from ...exercises.dice import ANY_UNIT, Dice
from ...exercises.exercise import Exercise, Mistake, Probe
from ...exercises.probes import USUAL_DIGITS, arrays, numbers, vectors

FITS = [
    (np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, -2.0, 1.0])),
    *arrays((4, 1), 4),
    *arrays((6, 2), 6),
    *arrays((9, 3), 9),
]
RESIDUALS = [np.array([1.0, 2.0, -1.0, -3.0, -2.0]), *vectors(4, 2, 11), np.array([1.0, 0.0, -1.0])]


def error_bars(used_up: Callable[[int], int]) -> Callable[[Floats, Floats], Floats]:
    """A version in which fitting n parameters uses up used_up(n) of the samples."""

    def standard_errors(J: Floats, r: Floats) -> Floats:
        variance = r @ r / (len(r) - used_up(J.shape[1]))
        return np.sqrt(variance * np.diag(np.linalg.inv(J.T @ J)))

    return standard_errors


def length(period: float) -> float:
    return 9.81 * (period / (2 * np.pi)) ** 2


def length_slope(period: float) -> float:
    return 2 * length(period) / period


ZERO_HAS_NO_SIGN = (
    "Right unless a residual is exactly 0. That has no sign, so it is not opposite to its "
    "neighbour."
)


def draw_fit(dice: Dice) -> Probe | None:
    parameters = dice.length(1, 6)
    samples = parameters + dice.length(1, 12)
    J = np.column_stack([dice.array(samples, decades=2) for _ in range(parameters)])
    is_determined = J.any(axis=0).all() and np.linalg.cond(J / np.abs(J).max(axis=0)) < 100
    return (J, dice.array(samples, decades=3)) if is_determined else None


EXERCISES = {
    "error_bars": Exercise(
        solution=error_bars(lambda n: n),
        probes=FITS,
        planted=error_bars(lambda n: 0),
        draw=draw_fit,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda J, r: error_bars(lambda n: n)(J, r) ** 2,
                "Those are variances. A standard error is the square root of one.",
            ),
            Mistake(
                error_bars(lambda n: 1),
                "That takes 1 from the number of samples. Take 1 for each fitted parameter.",
            ),
        ],
    ),
    "sign_changes": Exercise(
        solution=lambda r: np.mean(r[1:] * r[:-1] < 0),
        probes=[(r,) for r in RESIDUALS],
        draw=lambda dice: (dice.array(dice.length(2), decades=ANY_UNIT),),
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda r: np.sum(r[1:] * r[:-1] < 0) / len(r),
                "That divides by n, but n residuals make only n − 1 pairs of neighbours.",
            ),
            Mistake(
                lambda r: np.sum(r[1:] * r[:-1] < 0),
                "That is the count. Divide it by the number of pairs.",
            ),
            Mistake(
                lambda r: np.mean(r[1:] * r[:-1] > 0),
                "That is the fraction of pairs that keep their sign.",
            ),
            Mistake(lambda r: np.mean(r[1:] * r[:-1] <= 0), ZERO_HAS_NO_SIGN),
            Mistake(lambda r: np.mean(np.sign(r[1:]) != np.sign(r[:-1])), ZERO_HAS_NO_SIGN),
            Mistake(lambda r: np.mean((r[1:] > 0) != (r[:-1] > 0)), ZERO_HAS_NO_SIGN),
            Mistake(lambda r: np.mean((r[1:] < 0) != (r[:-1] < 0)), ZERO_HAS_NO_SIGN),
        ],
    ),
    "pendulum_length": Exercise(
        solution=lambda T, error: (length(T), length_slope(T) * error),
        probes=[
            (3.0, 0.01),
            *((abs(T), round(abs(error) / 10, 3)) for T, error in numbers(2)),
            (1.5, 0.0),
        ],
        symbols={
            "T": "The formula's T is the input period.",
            "g": "g is 9.81 here.",
            "L": "L is the task's name for the length. Define it first.",
        },
        draw=lambda dice: (dice.positive(decades=2), dice.between(0, 0.2)),
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda T, error: (length(T), length(error)),
                "An error does not pass through the formula as a value does. Multiply it by the "
                "slope dL/dT.",
            ),
            Mistake(
                lambda T, error: (length(T), length_slope(T)),
                "The second entry is the slope dL/dT. Multiply it by the period's error.",
            ),
            Mistake(
                lambda T, error: (length(T), length(T + error) - length(T)),
                "The second entry is a finite difference, which is close but not exact. Multiply "
                "the period's error by the slope dL/dT.",
            ),
            Mistake(
                lambda T, error: np.pi**4 * np.array([length(T), length_slope(T) * error]),
                "That multiplies T by π, where it should divide. Python reads T / 2 * np.pi as "
                "(T / 2) * np.pi, so write T / (2 * np.pi).",
            ),
        ],
    ),
}
