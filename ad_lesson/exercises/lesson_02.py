import math

from .. import tuples
from .exercise import FORGOT_CHAIN, ONE_PAIR, POSITIVE_PAIR, WIDE_PAIR, Exercise, Mistake


def bell(u: float) -> float:
    return math.exp(-u * u / 2)


EXERCISES = {
    "cos": Exercise(
        solution=tuples.cos,
        probes=WIDE_PAIR,
        mistakes=[
            Mistake(lambda I: (math.cos(I[0]), -math.sin(I[0])), FORGOT_CHAIN),
            Mistake(
                lambda I: (
                    math.cos(I[0]),
                    I[1] * math.sin(I[0]),
                ),
                "The sign is lost: just after 0, the cosine falls. Its slope is −sin u.",
            ),
            Mistake(
                lambda I: (
                    math.cos(I[0]),
                    -math.sin(I[1]),
                ),
                "The local slope is taken at the value u, not at the derivative u′.",
            ),
        ],
    ),
    "log": Exercise(
        solution=tuples.log,
        probes=POSITIVE_PAIR,
        planted=lambda I: (math.log(I[0]), 1 / I[0]),
        mistakes=[
            Mistake(
                lambda I: (
                    math.log(I[0]),
                    1 / I[0] / I[1],
                ),
                "The local slope of log is 1/u. It is u′ that multiplies it.",
            ),
            Mistake(lambda I: (math.log(I[0]), I[0] / I[1]), "The fraction is upside down."),
        ],
    ),
    "sqrt": Exercise(
        solution=tuples.sqrt,
        probes=POSITIVE_PAIR,
        mistakes=[
            Mistake(lambda I: (I[0] ** 0.5, 0.5 / I[0] ** 0.5), FORGOT_CHAIN),
            Mistake(
                lambda I: (
                    I[0] ** 0.5,
                    I[1] / I[0] ** 0.5,
                ),
                "A factor ½ is missing: √u is u to the power ½.",
            ),
        ],
    ),
    "bell": Exercise(
        solution=lambda I: (bell(I[0]), -I[0] * I[1] * bell(I[0])),
        probes=ONE_PAIR,
        mistakes=[
            Mistake(lambda I: (bell(I[0]), -I[0] * bell(I[0])), FORGOT_CHAIN),
            Mistake(
                lambda I: (
                    bell(I[0]),
                    (I[0] ** 2 - I[0] * I[1]) * bell(I[0]),
                ),
                "The constant −½ is seeded with 1. A constant's derivative is 0.",
            ),
            Mistake(
                lambda I: (
                    1 / bell(I[0]),
                    I[0] * I[1] / bell(I[0]),
                ),
                "The minus sign in the exponent is missing.",
            ),
        ],
    ),
}
