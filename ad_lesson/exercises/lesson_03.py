import math
from math import cos, exp, sin

from .exercise import FORGOT_CHAIN, ONE_PAIR, Exercise, Mistake, Named, numbers

CURVES = [Named("exp", math.exp), Named("sin", math.sin)]


def swing(t: float) -> float:
    return exp(-t) * sin(2 * t)


EXERCISES = {
    "chirp": Exercise(
        solution=lambda T: (sin(3 * T[0] ** 2), 6 * T[0] * T[1] * cos(3 * T[0] ** 2)),
        probes=ONE_PAIR,
        mistakes=[
            Mistake(lambda T: (sin(3 * T[0] ** 2), 6 * T[0] * cos(3 * T[0] ** 2)), FORGOT_CHAIN),
            Mistake(
                lambda T: (
                    sin(3 * T[0] ** 2),
                    (6 * T[0] * T[1] + T[0] ** 2) * cos(3 * T[0] ** 2),
                ),
                "The 3 is a constant seeded with 1. Use constant(3).",
            ),
            Mistake(
                lambda T: (
                    sin(9 * T[0] ** 2),
                    18 * T[0] * T[1] * cos(9 * T[0] ** 2),
                ),
                "That is sin((3t)²). Square t first, then multiply by 3.",
            ),
        ],
    ),
    "swing": Exercise(
        solution=lambda T: (swing(T[0]), T[1] * (2 * exp(-T[0]) * cos(2 * T[0]) - swing(T[0]))),
        probes=ONE_PAIR,
        planted=lambda T: (swing(T[0]), -2 * T[1] ** 2 * exp(-T[0]) * cos(2 * T[0])),
        mistakes=[
            Mistake(
                lambda T: (swing(T[0]), T[1] * (2 * cos(2 * T[0]) - exp(-T[0]))),
                "That is the sum of the derivatives. In a product, each is multiplied by the other "
                "factor's value.",
            ),
            Mistake(
                lambda T: (
                    swing(T[0]),
                    2 * T[1] * exp(-T[0]) * cos(2 * T[0]),
                ),
                "One strip of the product rule is missing: the envelope changes too.",
            ),
        ],
    ),
    "second_difference": Exercise(
        solution=lambda f, t, h: (f(t + h) - 2 * f(t) + f(t - h)) / h**2,
        probes=[
            (CURVES[0], 0.0, 0.5),
            *((f, t, abs(h) + 0.2) for f in CURVES for t, h in numbers(2, size=8)),
        ],
        mistakes=[
            Mistake(
                lambda f, t, h: (f(t + h) - 2 * f(t) + f(t - h)) / h,
                "Divide by h twice: for each velocity, and for their change.",
            ),
            Mistake(
                lambda f, t, h: (f(t + h) - 2 * f(t) + f(t - h)) / (2 * h**2),
                "The two velocities belong to times h apart, not 2h.",
            ),
        ],
    ),
}
