"""The exercises of lesson 05."""

from collections.abc import Callable
from math import cos, pi, sin

import numpy as np

from ...exercises.dice import ANY_UNIT, Dice, tidy
from ...exercises.exercise import Exercise, Function, Mistake, Probe
from ...exercises.probes import USUAL_DIGITS, extremes, numbers
from ...sphere import to_angles, to_cartesian, to_weights

SignTest = Callable[[list[float]], bool]
SumTest = Callable[[float, float], bool]  # of the sum minus k, and of k

FEASIBLE = [
    ([0.2, 0.8], 1.0),
    ([0.0, 0.25, 0.75], 1.0),
    ([0.0, 1.0, 0.0], 1.0),
    ([2.0, 0.5, 0.0], 2.5),
    ([3.0], 3.0),
    ([0.1, 0.2], 0.3),
    ([0.7, 0.2, 0.1], 1.0),
]
WRONG_TOTAL = [([0.2, 0.3], 1.0), ([0.9, 0.3], 1.0), ([0.5, 0.5], 2.0), ([0.0, 0.0], 1.0)]
NEGATIVE = [
    ([-0.1, 0.6, 0.5], 1.0),
    ([0.6, -0.1, 0.5], 1.0),
    ([0.6, 0.5, -0.1], 1.0),
    ([0.5, -0.5], 1.0),
    ([0.5, 0.5, -1e-20], 1.0),
]
BORDERLINE = [([0.5, x], 1.0) for x in (0.5000000015, 0.4999999985, 0.5000000008, 0.4999999992)]
BORDERLINE += [([4.0, 4.0000000015], 8.0), ([0.1, 0.1000000008], 0.2)]

USE_ABS = "Use abs round the difference, no more and no less: abs(sum(x) - k)."
GROWS_WITH_K = (
    "This tolerance grows with k, but it should be 1e-9 whatever k is. (In math.isclose, set "
    "rel_tol=0 and abs_tol=1e-9.)"
)
# is_feasible has two conditions, and an answer may get either wrong, or both.
SIGN_TESTS: list[tuple[SignTest, str]] = [
    (lambda x: min(x) >= 0, ""),
    (lambda x: min(x) > 0, "A weight of exactly 0 is allowed: squares give x ≥ 0, not x > 0."),
    (lambda x: True, "A negative weight gets through. Test the signs too."),
    (lambda x: x[0] >= 0, "Only the first weight's sign is tested. Test them all."),
    (lambda x: min(x) >= -1e-9, "The room for rounding is for the sum: no weight may be below 0."),
]
SUM_TESTS: list[tuple[SumTest, str]] = [
    (lambda miss, k: abs(miss) < 1e-9, ""),
    (lambda miss, k: True, "Any sum gets through. Compare the sum with k too."),
    (lambda miss, k: miss < 1e-9, f"A sum that is too small gets through. {USE_ABS}"),
    (lambda miss, k: -miss < 1e-9, f"A sum that is too large gets through. {USE_ABS}"),
    (
        lambda miss, k: miss == 0,
        "The sum must not have to be exact: in floats, 0.1 + 0.2 is not 0.3. Allow it to be off "
        "by 1e-9.",
    ),
    (
        lambda miss, k: abs(miss) < 1e-12,
        "The test of the sum is too strict. It may be off by as much as 1e-9.",
    ),
    (
        lambda miss, k: abs(miss) < 1e-5,
        "A sum that is off by 1.5e-9 gets through, but the tolerance is 1e-9. (By default, "
        "np.isclose allows about 1e-5.)",
    ),
    (lambda miss, k: abs(miss) < 1e-9 * k, GROWS_WITH_K),
    (lambda miss, k: abs(miss) < 1e-9 * max(k, 1), GROWS_WITH_K),
]


def feasible(signs: SignTest, total: SumTest) -> Function:
    return lambda x, k: signs(x) and total(sum(x) - k, k)


def with_last(y_4: Callable[[float, float, float], float]) -> Function:
    """A version of point_in_four with the right first three coordinates."""
    return lambda *angles: [*to_cartesian(angles)[:3], y_4(*angles)]


def equal_angles(n: int) -> list[float]:
    return list(to_angles(np.ones(n)))


def draw_weights_and_total(dice: Dice) -> Probe:
    x = np.abs(dice.array(dice.length(), decades=2)).tolist()
    if dice.chance(0.3):
        x[dice.randrange(len(x))] = -dice.positive(ANY_UNIT) / 1000
    miss = dice.choice([0, 0, 5e-10, 2e-9, 0.1]) * dice.choice([-1, 1])
    return [*map(tidy, x)], round(sum(x) + miss, 10)


EXERCISES = {
    "split_in_two": Exercise(
        solution=to_weights,
        probes=[
            (theta, abs(k)) for theta, k in [(0.5, 4.0), *numbers(2), *extremes(1.0, 3.0)] if k
        ],
        symbols={"r": "r is the radius. Its square is the total, k."},
        draw=lambda dice: (dice.number(decades=1), dice.positive()),
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda theta, k: to_cartesian(theta, k**0.5),
                "Those are the coordinates. The weights are their squares.",
            ),
            Mistake(
                lambda theta, k: to_cartesian(theta, k),
                "Square the sine and the cosine: it is their squares that sum to 1.",
            ),
            Mistake(
                lambda theta, k: to_weights(theta, k * k),
                "These sum to k². The radius is √k, not k.",
            ),
            Mistake(lambda theta, k: to_weights(theta), "These sum to 1. Scale them to sum to k."),
            Mistake(
                lambda theta, k: to_weights(theta, k)[::-1],
                "In this course the sine comes first, and then the cosine.",
            ),
            Mistake(
                lambda theta, k: to_weights(theta, k**0.5),
                "These sum to √k. That is the radius, and it is squared along with the rest.",
            ),
        ],
    ),
    "is_feasible": Exercise(
        solution=lambda x, k: min(x) >= 0 and abs(sum(x) - k) < 1e-9,
        probes=FEASIBLE + WRONG_TOTAL + NEGATIVE + BORDERLINE,
        draw=draw_weights_and_total,
        mistakes=[
            Mistake(feasible(signs, total), f"{on_signs} {on_total}".strip())
            for signs, on_signs in SIGN_TESTS
            for total, on_total in SUM_TESTS
            if on_signs or on_total
        ],
    ),
    "point_in_four": Exercise(
        solution=lambda *angles: to_cartesian(angles),
        probes=[(0.3, 0.6, 0.9), *numbers(3), *extremes(0.3, 0.6, 0.9)],
        planted=with_last(lambda a, b, c: cos(a) * cos(b) * sin(c)),
        draw=lambda dice: tuple(dice.number(decades=1) for _ in range(3)),
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                with_last(lambda a, b, c: cos(a) * cos(b) * cos(c) * sin(c)),
                "The last coordinate should have no sine. It is all that the third angle leaves "
                "over: its cosine.",
            ),
            Mistake(
                with_last(lambda a, b, c: cos(a) * cos(b)),
                "The last coordinate needs a cosine for each of the three angles.",
            ),
            Mistake(
                lambda *angles: to_cartesian(angles)[[0, 1, 3, 2]],
                "These squares do sum to 1, but y_3 and y_4 have changed places. In this course, "
                "every coordinate ends in a sine except the last.",
            ),
            Mistake(
                with_last(lambda a, b, c: abs(cos(a) * cos(b) * cos(c))),
                "These squares do sum to 1, but y_4 is never negative, so half of the sphere is "
                "out of reach. Write it as a product, like the others.",
            ),
        ],
    ),
    "equal_angles": Exercise(
        solution=equal_angles,
        probes=[(n,) for n in (3, 2, 4, 5, 8, 30)],
        draw=lambda dice: (dice.length(1, 200),),
        draws=20,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda n: [pi / 4] * (n - 1),
                "Angles of 45° halve what is left each time: ½, ¼, … The first angle should take "
                "only 1/n.",
            ),
            Mistake(
                lambda n: [np.arcsin(n**-0.5)] * (n - 1),
                "Each angle takes its share of what is left, and fewer weights are left each time.",
            ),
            Mistake(
                lambda n: np.arcsin(1 / np.arange(n, 1, -1)),
                "The share is sin²θ, so take a square root before the arcsine.",
            ),
            Mistake(lambda n: np.degrees(equal_angles(n)), "Those are degrees. Return radians."),
            Mistake(lambda n: [*equal_angles(n), pi / 2], "n weights need only n − 1 angles."),
        ],
    ),
}
