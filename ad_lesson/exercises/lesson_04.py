from math import cos, sin
from typing import Any

import numpy as np

from .exercise import FORGOT_CHAIN, Exercise, Mistake, Named, numbers

BOWLS = [Named("slope of (p − 3)²", lambda p: 2 * (p - 3)), Named("slope of −cos p", np.sin)]


def by_x(x: float, y: float) -> float:
    return sin(x * y) + x * y * cos(x * y)


def by_y(x: float, y: float) -> float:
    return x * x * cos(x * y)


def walk(slope: Any, p: float, rate: float, steps: int) -> float:
    for _ in range(steps):
        p -= rate * slope(p)
    return p


EXERCISES = {
    "partials": Exercise(
        solution=lambda x, y: (by_x(x, y), by_y(x, y)),
        probes=[(1.0, 2.0), *numbers(2), (300.0, 0.5)],
        mistakes=[
            Mistake(
                lambda x, y: (by_x(x, y) + by_y(x, y),) * 2,
                "Both inputs are seeded with 1, so their slopes are added together. In each pass, "
                "the other input is a constant.",
            ),
            Mistake(
                lambda x, y: (x * sin(x * y),) * 2,
                "Those are the values. The derivative is entry [1] of each pair.",
            ),
        ],
    ),
    "roll_downhill": Exercise(
        solution=walk,
        probes=[
            (BOWLS[0], 0.0, 0.25, 2),
            *((f, p, 0.1, 7) for f in BOWLS for (p,) in numbers(1, size=8)),
        ],
        planted=lambda slope, p, rate, steps: p - steps * rate * slope(p),
        mistakes=[
            Mistake(
                lambda slope, p, rate, steps: walk(slope, p, -rate, steps),
                "That climbs. Downhill is against the slope.",
            ),
            Mistake(
                lambda slope, p, rate, _: walk(slope, p, rate, 1),
                "That takes one step only. Is the return inside the loop?",
            ),
        ],
    ),
    "gentle_loss": Exercise(
        solution=lambda R: (np.hypot(1, R[0]) - 1, R[0] * R[1] / np.hypot(1, R[0])),
        probes=[((0.75, 2.0),), *((pair,) for pair in numbers(2)), ((1e5, -3.0),)],
        mistakes=[
            Mistake(lambda R: (np.hypot(1, R[0]) - 1, R[0] / np.hypot(1, R[0])), FORGOT_CHAIN),
            Mistake(
                lambda R: (
                    np.hypot(1, R[0]),
                    R[0] * R[1] / np.hypot(1, R[0]),
                ),
                "The final − 1 is missing, so a perfect fit would not score 0.",
            ),
        ],
    ),
}
