"""The exercises of lesson 06."""

import numpy as np

from ...checks import Floats
from ...exercises.dice import ANY_UNIT, Dice, tidy
from ...exercises.exercise import Exercise, Function, Mistake, Probe
from ...exercises.probes import USUAL_DIGITS, arrays, vectors
from ...sphere import angle_gradient, to_weights

ANGLES = [
    (np.array([0.5, 1.0]), np.array([1.0, 2.0, 3.0])),
    *(
        ((theta + 0.05).round(2), g)  # clear of 0, where the formula divides by tan 0
        for theta, g in arrays(2, 3) + arrays(1, 2) + arrays(5, 6)
    ),
    (np.array([2.0, -4.0]), np.array([3.0, 0.0, -1.0])),
]
DICE = [
    (np.array(x), np.array(counts))
    for x, counts in [
        ([0.25, 0.75], [3, 2]),
        ([0.5, 0.2, 0.3], [1, 7, 4]),
        ([0.1, 0.4, 0.15, 0.35], [12, 0, 5, 20]),
        ([0.1, 0.1, 0.1, 0.2, 0.2, 0.3], [5, 10, 10, 10, 15, 50]),
        ([0.9999, 0.0001], [0, 1]),
        ([0.3, 0.3, 0.4], [900, 1500, 601]),
    ]
]
OWN = slice(-1)  # for each angle i, weight i
NEXT = slice(1, None)  # weight i + 1
LAST = slice(-1, None)  # the last weight


def sums_from(values: Floats) -> Floats:
    """Entry i is values[i] + values[i + 1] + … to the end."""
    return np.cumsum(values[::-1])[::-1]


def slopes(
    x_at: slice = OWN, g_at: slice = OWN, sum_from: slice = NEXT, sign: int = -1
) -> Function:
    """A version of slopes_by_angle. With these defaults, it is the right one."""

    def slopes_by_angle(theta: Floats, g: Floats) -> Floats:
        x = to_weights(theta)
        later = sums_from(x * g)[sum_from]
        return 2 * x[x_at] * g[g_at] / np.tan(theta) + sign * 2 * np.tan(theta) * later

    return slopes_by_angle


def draw_angles(dice: Dice) -> Probe:
    n = dice.length(2)
    angles = 2 * dice.array(n - 1) + 0.05  # never 0
    return angles.round(2), dice.array(n, decades=3)


def draw_throws(dice: Dice) -> Probe | None:
    n = dice.length()
    rare = [tidy(dice.positive(0) / 100 * min(dice.unit(ANY_UNIT), 1)) for _ in range(n - 1)]
    x = np.array([*rare, tidy(1 - sum(rare))])[dice.order(n)]
    counts = dice.indices(n, dice.choice([3, 30, 3000]))
    return (x, counts) if counts.any() else None


EXERCISES = {
    "sums_after": Exercise(
        solution=lambda values: sums_from(values)[1:],
        probes=[(values,) for values in [np.array([1.0, 2.0, 3.0, 4.0]), *vectors(3, 2, 7)]],
        symbols={"n": "n is the number of entries: len(values)."},
        draw=lambda dice: (dice.array(dice.length(), decades=3),),
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda values: sums_from(values)[:-1],
                "Each sum includes its own entry. Start one place later.",
            ),
            Mistake(sums_from, "Drop the first sum, the one over all the entries."),
            Mistake(
                lambda values: sums_from(values)[:0:-1],
                "Right sums, in reverse order. Turn them round.",
            ),
            Mistake(
                lambda values: [*sums_from(values)[1:], 0],
                "Leave off the final 0: n entries give n − 1 sums.",
            ),
        ],
    ),
    "slopes_by_angle": Exercise(
        solution=angle_gradient,
        probes=ANGLES,
        planted=slopes(x_at=LAST, g_at=LAST),
        draw=draw_angles,
        draws=25,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                slopes(g_at=LAST),
                "Half mended: the first term has weight i now, but still the last entry of g. The "
                "wrong index was in two places.",
            ),
            Mistake(
                slopes(x_at=LAST),
                "Half mended: the first term has entry i of g now, but still the last weight. The "
                "wrong index was in two places.",
            ),
            Mistake(
                slopes(x_at=NEXT, g_at=NEXT),
                "The first term uses weight i + 1. It belongs to weight i, the one that this angle "
                "feeds.",
            ),
            Mistake(slopes(sign=1), "The later weights pay for the gain, so subtract their term."),
            Mistake(
                slopes(sum_from=OWN),
                "The sum includes weight i. It should run over the weights after i only.",
            ),
        ],
    ),
    "surprise_gradient": Exercise(
        solution=lambda x, counts: -counts / (counts.sum() * x),
        probes=DICE,
        symbols={
            "N": "N is the number of throws, which you can work out: N = counts.sum()",
            **dict.fromkeys(["c", "c_j"], "The formula's c is the array counts."),
            **dict.fromkeys(["j", "x_j"], "Arithmetic on the whole arrays does every j at once."),
        },
        draw=draw_throws,
        mistakes=[
            Mistake(
                lambda x, counts: counts / (counts.sum() * x),
                "The loss has a minus sign in front, and so has its gradient.",
            ),
            Mistake(lambda x, counts: -counts / x, "Divide by N, the total of the counts."),
            Mistake(
                lambda x, counts: -counts / (len(counts) * x),
                "N is the total of the counts, not the number of faces.",
            ),
            Mistake(
                lambda x, counts: -counts / counts.sum() * x,
                "That multiplies by x, but the slope of ln x is 1/x. Python reads a / N * x as "
                "(a / N) * x, so write a / (N * x).",
            ),
            Mistake(
                lambda x, counts: np.sum(-counts / (counts.sum() * x)),
                "That adds the slopes up. The gradient keeps them apart, one for each face.",
            ),
        ],
    ),
}
