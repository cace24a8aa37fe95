from typing import Any

import numpy as np

from .exercise import Exercise, Mistake, arrays, numbers

FITS = [
    (np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, -2.0, 1.0])),
    *arrays((9, 3), 9),
    *arrays((12, 2), 12),
]


def errors(finish: Any = np.sqrt, fitted: int = 1) -> Any:
    return lambda J, r: finish(
        r @ r / (len(r) - fitted * J.shape[1]) * np.diag(np.linalg.inv(J.T @ J))
    )


def length(period: float) -> float:
    return 9.81 * (period / (2 * np.pi)) ** 2


EXERCISES = {
    "error_bars": Exercise(
        solution=errors(),
        probes=FITS,
        planted=errors(fitted=0),
        mistakes=[
            Mistake(
                errors(np.array), "Those are variances. A standard error is the square root of one."
            ),
            Mistake(
                lambda J, r: errors(fitted=0)(J, r) * np.sqrt(len(r) / (len(r) - 1)),
                "Subtract one for each fitted parameter, not 1 in all.",
            ),
        ],
    ),
    "sign_changes": Exercise(
        solution=lambda r: np.mean(r[1:] * r[:-1] < 0),
        probes=[(np.array([1.0, 2.0, -1.0, -3.0, -2.0]),), *((r + 0.05,) for (r,) in arrays(11))],
        mistakes=[
            Mistake(
                lambda r: np.sum(r[1:] * r[:-1] < 0) / len(r),
                "n residuals make only n − 1 pairs of neighbours.",
            ),
            Mistake(
                lambda r: np.sum(r[1:] * r[:-1] < 0),
                "That is the count. Divide it by the number of pairs.",
            ),
            Mistake(
                lambda r: np.mean(r[1:] * r[:-1] > 0),
                "That is the share of pairs that keep their sign.",
            ),
        ],
    ),
    "pendulum_length": Exercise(
        solution=lambda T, error: (length(T), 2 * length(T) / T * error),
        probes=[(2.0, 0.01), *((abs(T), abs(error) / 10) for T, error in numbers(2))],
        mistakes=[
            Mistake(
                lambda T, error: (length(T), length(error)),
                "An error does not pass through the formula as a value does. Multiply it by the "
                "slope dL/dT.",
            ),
            Mistake(
                lambda T, error: (
                    length(T),
                    2 * length(T) / T,
                ),
                "That is the slope dL/dT. Multiply it by the period's error.",
            ),
        ],
    ),
}
