"""The exercises of lesson 03."""

from math import cos, exp, sin

from ...exercises.dice import Dice
from ...exercises.exercise import Exercise, Mistake, Probe
from ...exercises.probes import (
    FORGOT_CHAIN,
    ONE_PAIR,
    USUAL_DIGITS,
    Named,
    numbers,
    on_pair,
)

CUBE = Named("t³", lambda t: t**3)
STEPS = [
    (CUBE, 2.0, 0.5),
    *((f, t, abs(h)) for f in (exp, sin) for t, h in numbers(2, size=8)),
    (exp, 0.0, 0.05),
]


def swing(t: float) -> float:
    return exp(-t) * sin(2 * t)


def swing_slope(t: float) -> float:
    return 2 * exp(-t) * cos(2 * t) - swing(t)


def draw_nudge(dice: Dice) -> Probe:
    f = dice.function(
        "lambda t: {unit} * (t**4 - {} * t)",
        "lambda t: {unit} * np.sin({} * t + {})",
        "lambda t: {unit} * np.exp(-{} * t)",
        unit=dice.unit(),
    )
    return f, dice.number(decades=0), dice.choice([0.5, 0.1, 0.02, 0.001])


EXERCISES = {
    "chirp": Exercise(
        solution=on_pair(lambda t, dt: (sin(3 * t**2), 6 * t * dt * cos(3 * t**2))),
        probes=ONE_PAIR,
        pairs=True,
        symbols={"t": "The time comes as the pair T, with a capital letter."},
        draw=lambda dice: (dice.pair(),),
        mistakes=[
            Mistake(on_pair(lambda t, dt: (sin(3 * t**2), 6 * t * cos(3 * t**2))), FORGOT_CHAIN),
            Mistake(
                on_pair(lambda t, dt: (sin(3 * t**2), (6 * t * dt + t**2) * cos(3 * t**2))),
                "The slope has an extra term, as if the 3 moved too. Use constant(3).",
            ),
            Mistake(
                on_pair(lambda t, dt: (sin(9 * t**2), 18 * t * dt * cos(9 * t**2))),
                "That is sin((3t)²). Square t first, then multiply by 3.",
            ),
        ],
    ),
    "swing": Exercise(
        solution=on_pair(lambda t, dt: (swing(t), swing_slope(t) * dt)),
        probes=ONE_PAIR,
        pairs=True,
        symbols={"t": "The time comes as the pair T, with a capital letter."},
        planted=on_pair(lambda t, dt: (swing(t), -exp(-t) * dt * 2 * cos(2 * t) * dt)),
        draw=lambda dice: (dice.pair(decades=1),),
        mistakes=[
            Mistake(on_pair(lambda t, dt: (swing(t), swing_slope(t))), FORGOT_CHAIN),
            Mistake(
                on_pair(lambda t, dt: (swing(t), (2 * cos(2 * t) - exp(-t)) * dt)),
                "That is the sum of the derivatives. In a product, each is multiplied by the other "
                "factor's value.",
            ),
            Mistake(
                on_pair(lambda t, dt: (swing(t), 2 * exp(-t) * cos(2 * t) * dt)),
                "One strip of the product rule is missing: the envelope changes too.",
            ),
            Mistake(
                on_pair(lambda t, dt: (swing(t), -swing(t) * dt)),
                "One strip of the product rule is missing: the sine changes too.",
            ),
        ],
    ),
    "second_difference": Exercise(
        solution=lambda f, t, h: (f(t + h) - 2 * f(t) + f(t - h)) / h**2,
        probes=STEPS,
        draw=draw_nudge,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda f, t, h: (f(t + h) - 2 * f(t) + f(t - h)) / h,
                "Divide by h twice: once for each velocity, and once for their change.",
            ),
            Mistake(
                lambda f, t, h: (f(t + h) - 2 * f(t) + f(t - h)) / (2 * h**2),
                "That is half the answer. The two velocities belong to times h apart, not 2h.",
            ),
            Mistake(
                lambda f, t, h: (f(t + 2 * h) - 2 * f(t + h) + f(t)) / h**2,
                "That is the acceleration at t + h. Use one step before t and one after it.",
            ),
        ],
    ),
}
