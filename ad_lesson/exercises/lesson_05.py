from math import cos, pi, sin

import numpy as np

from ..sphere import to_angles, to_cartesian, to_weights
from .exercise import Exercise, Mistake, numbers

CANDIDATES = [
    ([0.2, 0.8], 1.0),
    ([0.0, 0.25, 0.75], 1.0),
    ([0.7, 0.2, 0.1], 1.0),
    ([0.1] * 10, 1.0),
    ([0.1, 0.2], 0.3),
    ([-0.1, 0.6, 0.5], 1.0),
    ([0.2, 0.3], 1.0),
    ([0.9, 0.3], 1.0),
    ([0.5, 0.5001], 1.0),
    ([0.5, 0.5 + 5e-9], 1.0),
    ([2.0, 0.0, 3.0], 5.0),
    ([0.5, 0.5], 2.0),
]


def sums_to(x: list[float], k: float) -> bool:
    return abs(sum(x) - k) < 1e-9


EXERCISES = {
    "split_in_two": Exercise(
        solution=to_weights,
        probes=[(0.5, 4.0), *((theta, abs(k)) for theta, k in numbers(2))],
        mistakes=[
            Mistake(
                lambda t, k: to_cartesian(t, k**0.5),
                "Those are the coordinates. The weights are their squares.",
            ),
            Mistake(
                lambda t, k: to_cartesian(t, k),
                "Square the sine and the cosine: they are what sums to 1.",
            ),
            Mistake(lambda t, k: to_weights(t, k * k), "These sum to k². The radius is √k, not k."),
            Mistake(lambda t, k: to_weights(t), "These sum to 1. Scale them to sum to k."),
            Mistake(
                lambda t, k: to_weights(t, k)[::-1],
                "In this course the sine comes first, and then the cosine.",
            ),
        ],
    ),
    "is_feasible": Exercise(
        solution=lambda x, k: min(x) >= 0 and sums_to(x, k),
        probes=CANDIDATES,
        mistakes=[
            Mistake(
                lambda x, k: min(x) > 0 and sums_to(x, k),
                "A weight of exactly 0 is allowed: squares give x ≥ 0, not x > 0.",
            ),
            Mistake(
                lambda x, k: min(x) >= 0 and sum(x) == k,
                "Rounding makes == too strict: 0.1 + 0.2 is not exactly 0.3.",
            ),
            Mistake(sums_to, "The sum is checked, but a negative weight gets through."),
            Mistake(
                lambda x, k: min(x) >= 0 and sum(x) - k < 1e-9,
                "A sum that is too small gets through. Use abs.",
            ),
        ],
    ),
    "point_in_four": Exercise(
        solution=lambda *angles: to_cartesian(angles),
        probes=[(0.3, 0.6, 0.9), *numbers(3)],
        planted=lambda *angles: [*to_cartesian(angles)[:3], to_cartesian(angles)[2]],
        mistakes=[
            Mistake(
                lambda a, b, c: [
                    *to_cartesian([a, b, c])[:3],
                    cos(a) * cos(b) * cos(c) * sin(c),
                ],
                "The last coordinate has no sine. It is all that the third angle leaves over: "
                "its cosine.",
            ),
            Mistake(
                lambda a, b, c: [
                    *to_cartesian([a, b, c])[:3],
                    cos(a) * cos(b),
                ],
                "The last coordinate needs a cosine for each of the three angles.",
            ),
        ],
    ),
    "equal_angles": Exercise(
        solution=lambda n: to_angles(np.ones(n)),
        probes=[(3,), *((n,) for n in (2, 4, 5, 8, 30))],
        mistakes=[
            Mistake(
                lambda n: [pi / 4] * (n - 1),
                "All angles at 45° halves what is left each time: ½, ¼, … The first angle should "
                "take only 1/n.",
            ),
            Mistake(
                lambda n: [np.arcsin(n**-0.5)] * (n - 1),
                "Each angle takes its share of what is left, and fewer weights are left each time.",
            ),
            Mistake(
                lambda n: np.arcsin(1 / np.arange(n, 1, -1)),
                "The share is sin²θ, so take a square root before the arcsine.",
            ),
            Mistake(
                lambda n: np.degrees(to_angles(np.ones(n))), "Those are degrees. Return radians."
            ),
            Mistake(
                lambda n: [*to_angles(np.ones(n)), pi / 2], "n weights need only n − 1 angles."
            ),
        ],
    ),
}
