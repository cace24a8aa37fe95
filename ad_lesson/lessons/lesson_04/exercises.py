"""The exercises of lesson 04."""

from collections.abc import Callable
from math import cos, hypot, sin

import numpy as np

from ...exercises.dice import ANY_UNIT, Dice, tidy
from ...exercises.exercise import Exercise, Mistake, Probe
from ...exercises.probes import (
    FORGOT_CHAIN,
    USUAL_DIGITS,
    Named,
    extremes,
    numbers,
    on_pair,
)

BOWL = Named("lambda p: 2 * (p - 3)", lambda p: 2 * (p - 3))
RIPPLE = Named("np.sin", np.sin)
WALKS = [
    (BOWL, 0.0, 0.25, 3),
    *((slope, p, 0.1, 7) for slope in (BOWL, RIPPLE) for (p,) in numbers(1, size=6)),
    *((BOWL, 5.0, rate, 3) for rate in (0.75, 1.5)),  # these overshoot, and the second diverges
    *((BOWL, 3.001, 0.25, steps) for steps in (0, 1, 20)),
]


def slope_x(x: float, y: float) -> float:
    return sin(x * y) + x * y * cos(x * y)


def slope_y(x: float, y: float) -> float:
    return x * x * cos(x * y)


def walk(slope: Callable[[float], float], p: float, rate: float, steps: int) -> float:
    for _ in range(steps):
        p -= rate * slope(p)
    return p


def draw_walk(dice: Dice) -> Probe:
    """The rate suits the unit of the slope, so that no run is chaotic."""
    unit = dice.unit(ANY_UNIT)
    slope = dice.function(
        "lambda p: {unit} * {} * (p - {})",
        "lambda p: {unit} * np.sin({} * p)",
        "lambda p: {unit} * (np.tanh(p) - {})",
        unit=unit,
    )
    return slope, dice.number(decades=1), tidy(dice.between(0.05, 0.9) / unit), dice.length(0, 200)


EXERCISES = {
    "partials": Exercise(
        solution=lambda x, y: (slope_x(x, y), slope_y(x, y)),
        probes=[(3.0, 2.0), *numbers(2), *extremes(1.5, 2.0), (300.0, 0.5)],
        pairs=True,
        symbols={"f": "Write f yourself, as a function of two pairs."},
        draw=lambda dice: (dice.number(decades=1), dice.number(decades=1)),
        mistakes=[
            Mistake(
                lambda x, y: (slope_x(x, y) + slope_y(x, y),) * 2,
                "Each entry is the sum of the two slopes, as it is when both inputs are seeded "
                "with 1. In each pass, the other input is a constant.",
            ),
            Mistake(
                lambda x, y: (x * sin(x * y), slope_x(x, y) + slope_y(x, y)),
                "That is the pair from one pass, with both inputs seeded with 1. Make two passes, "
                "each with one input constant, and return their derivatives.",
            ),
            Mistake(
                lambda x, y: (x * sin(x * y),) * 2,
                "Those are the values. The derivative is entry [1] of each pair.",
            ),
            Mistake(
                lambda x, y: ((x * sin(x * y), slope_x(x, y)), (x * sin(x * y), slope_y(x, y))),
                "Those are the whole pairs. Return only the derivative, entry [1], of each.",
            ),
        ],
    ),
    "roll_downhill": Exercise(
        solution=walk,
        probes=WALKS,
        planted=lambda slope, p, rate, steps: p - steps * rate * slope(p),
        draw=draw_walk,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda slope, p, rate, steps: walk(slope, p, -rate, steps),
                "That climbs. Downhill is against the slope.",
            ),
            Mistake(
                lambda slope, p, rate, steps: walk(slope, p, rate, 1) if steps else None,
                "That takes one step only. Is the return inside the loop?",
            ),
        ],
    ),
    "gentle_loss": Exercise(
        solution=on_pair(lambda r, dr: (hypot(1, r) - 1, r * dr / hypot(1, r))),
        probes=[(pair,) for pair in [(0.75, 2.0), *numbers(2), *extremes(1.5, 2.0), (1e5, -3.0)]],
        pairs=True,
        symbols={"r": "The error comes as the pair R, with a capital letter."},
        draw=lambda dice: (dice.pair(),),
        mistakes=[
            Mistake(on_pair(lambda r, dr: (hypot(1, r) - 1, r / hypot(1, r))), FORGOT_CHAIN),
            Mistake(
                on_pair(lambda r, dr: (hypot(1, r), r * dr / hypot(1, r))),
                "The final − 1 is missing, so a perfect fit would not score 0.",
            ),
        ],
    ),
}
