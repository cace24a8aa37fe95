from typing import Any

import numpy as np

from ..sphere import angle_gradient, to_weights
from .exercise import Exercise, Mistake, arrays

LISTS = [(np.array([1.0, 2.0, 3.0, 4.0]),), *arrays(2), *arrays(7)]
ANGLES = [
    (np.array([0.5, 1.0]), np.array([1.0, 2.0, 3.0])),
    *((theta + 0.05, g) for theta, g in arrays(2, 3) + arrays(5, 6)),
]
BETS = [(np.array([0.25, 0.75]), np.array([3.0, 1.0]))] + [
    (to_weights(theta + 0.05), np.abs(counts) * 10 + 1) for theta, counts in arrays(3, 4)
]


def slopes(theta: Any, g: Any, first: Any = slice(-1), sign: int = -1, own: int = 0) -> Any:
    """The gradient by the angles, or one of its faulty relatives."""
    terms = to_weights(theta) * g
    later = np.cumsum(terms[::-1])[::-1][1 - own : len(terms) - own]
    return 2 * terms[first] / np.tan(theta) + sign * 2 * np.tan(theta) * later


EXERCISES = {
    "sums_after": Exercise(
        solution=lambda v: np.cumsum(v[::-1])[::-1][1:],
        probes=LISTS,
        mistakes=[
            Mistake(
                lambda v: np.cumsum(v[::-1])[::-1][:-1],
                "Each sum includes its own entry. Start one place later.",
            ),
            Mistake(
                lambda v: np.cumsum(v[::-1])[::-1],
                "Drop the first sum, the one over all the entries.",
            ),
            Mistake(
                lambda v: np.cumsum(v[::-1])[:-1],
                "Right sums, in reverse order. Turn the list round again.",
            ),
            Mistake(
                lambda v: v.sum() - np.cumsum(v),
                "Leave off the final 0: n entries give n − 1 sums.",
            ),
        ],
    ),
    "slopes_by_angle": Exercise(
        solution=angle_gradient,
        probes=ANGLES,
        planted=lambda theta, g: slopes(theta, g, first=-1),
        mistakes=[
            Mistake(
                lambda theta, g: slopes(theta, g, first=slice(1, None)),
                "The first term still has a later index j. It belongs to weight i, the one that "
                "this angle feeds.",
            ),
            Mistake(
                lambda theta, g: slopes(theta, g, sign=1),
                "The later weights pay for the gain, so subtract their term.",
            ),
            Mistake(
                lambda theta, g: slopes(theta, g, own=1),
                "The sum runs over the weights after i, and leaves out i itself.",
            ),
        ],
    ),
    "surprise_gradient": Exercise(
        solution=lambda x, counts: -counts / x / counts.sum(),
        probes=BETS,
        mistakes=[
            Mistake(
                lambda x, c: c / x / c.sum(),
                "The loss has a minus sign in front, and so has its gradient.",
            ),
            Mistake(lambda x, c: -c / x, "Divide by N, the total of the counts."),
            Mistake(
                lambda x, c: -c / x / len(c),
                "N is the total of the counts, not the number of faces.",
            ),
        ],
    ),
}
