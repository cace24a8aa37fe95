"""The exercises of lesson 02."""

from math import cos, exp, log, sin, sqrt

from ... import tuples
from ...exercises.dice import ANY_UNIT, Dice
from ...exercises.exercise import Exercise, Mistake, Probe
from ...exercises.probes import (
    FORGOT_CHAIN,
    ONE_PAIR,
    POSITIVE_PAIR,
    on_pair,
)

# A finite difference loses its digits far from 0, and beside the edge of the domain.
FAR_OUT = ((-1e6, 0.5),)
NEAR_ZERO = [((1e-7, 2.0),), ((1e-15, 2.0),)]


def bell(u: float) -> float:
    return exp(-u * u / 2)


def draw_positive_pair(dice: Dice) -> Probe | None:
    u, du = dice.pair(ANY_UNIT)
    return ((abs(u), du),) if u else None


EXERCISES = {
    "cos": Exercise(
        solution=tuples.cos,
        probes=[*ONE_PAIR, FAR_OUT],
        pairs=True,
        draw=lambda dice: (dice.pair(),),
        mistakes=[
            Mistake(on_pair(lambda u, du: (cos(u), -sin(u))), FORGOT_CHAIN),
            Mistake(
                on_pair(lambda u, du: (cos(u), sin(u) * du)),
                "The sign is lost: just after 0, the cosine falls. Its slope is −sin u.",
            ),
            Mistake(
                on_pair(lambda u, du: (cos(u), -sin(du))),
                "That takes the sine of u′. Take the local slope at the value u, and then multiply "
                "it by u′.",
            ),
            Mistake(
                on_pair(lambda u, du: (cos(u), -sin(u * du))),
                "u′ is inside the sine. It belongs outside, where it multiplies the local slope.",
            ),
        ],
    ),
    "log": Exercise(
        solution=tuples.log,
        probes=[*POSITIVE_PAIR, *NEAR_ZERO],
        pairs=True,
        planted=on_pair(lambda u, du: (log(u), 1 / u)),
        draw=draw_positive_pair,
        mistakes=[
            Mistake(
                on_pair(lambda u, du: (log(u), 1 / u / du)),
                "That divides the local slope 1/u by u′. The chain rule multiplies.",
            ),
            Mistake(
                on_pair(lambda u, du: (log(u), u / du)),
                "The fraction in the derivative is upside down.",
            ),
            Mistake(
                on_pair(lambda u, du: (log(u), 1 / du)),
                "The local slope is 1/u, at the value u. Keep that, and multiply it by u′.",
            ),
        ],
    ),
    "sqrt": Exercise(
        solution=tuples.sqrt,
        probes=[*POSITIVE_PAIR, *NEAR_ZERO],
        pairs=True,
        tips={r"pow\(\): .*'tuple'": "** takes plain numbers. Unpack the pair first: u, du = I."},
        draw=draw_positive_pair,
        mistakes=[
            Mistake(on_pair(lambda u, du: (sqrt(u), 1 / (2 * sqrt(u)))), FORGOT_CHAIN),
            Mistake(
                on_pair(lambda u, du: (sqrt(u), du / sqrt(u))),
                "The derivative lacks a factor ½: √u is u to the power ½.",
            ),
            Mistake(
                on_pair(lambda u, du: (sqrt(u), du / 2 * sqrt(u))),
                "The derivative is multiplied by √u, where it should be divided by it. Python "
                "reads a / 2 * b as (a / 2) * b, so write a / (2 * b).",
            ),
            *(
                Mistake(
                    on_pair(rule),
                    "The value is u/2, not √u. Python reads u**1/2 as (u**1) / 2, so write "
                    "u**0.5 or math.sqrt(u).",
                )
                for rule in (
                    lambda u, du: (u / 2, du / (2 * sqrt(u))),
                    lambda u, du: (u / 2, du / u),  # with u/2 for the root in the derivative too
                )
            ),
        ],
    ),
    "bell": Exercise(
        solution=on_pair(lambda u, du: (bell(u), -u * du * bell(u))),
        probes=ONE_PAIR,
        pairs=True,
        symbols={
            "div": "This lesson has not imported div, and you can do without it: multiply by "
            "constant(-0.5). It comes from ad_lesson.tuples.",
        },
        draw=lambda dice: (dice.pair(decades=1),),
        mistakes=[
            Mistake(on_pair(lambda u, du: (bell(u), -u * bell(u))), FORGOT_CHAIN),
            Mistake(
                on_pair(lambda u, du: (bell(u), (u**2 - u * du) * bell(u))),
                "The slope has an extra term, as if the −½ moved too. Use constant(-0.5).",
            ),
            Mistake(
                on_pair(lambda u, du: (1 / bell(u), u * du / bell(u))),
                "The minus sign in the exponent is missing.",
            ),
        ],
    ),
}
