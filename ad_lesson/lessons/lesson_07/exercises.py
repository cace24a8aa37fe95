"""The exercises of lesson 07."""

from collections.abc import Callable
from typing import SupportsIndex

import numpy as np

from ...checks import Floats
from ...exercises.dice import Dice
from ...exercises.exercise import Exercise, Function, Mistake, Probe
from ...exercises.probes import USUAL_DIGITS, vectors
from ...simplex import optimality_gap, project

WEIGHTS = [[0.5, 0.3, 0.2], [0.4, 1.3], [0.0, 0.6, 0.0, 0.15], [2.0, 0.0, 1.0, 0.5, 1.5]]
STATES = [
    (np.array([0.5, 0.3, 0.2]), np.array([2.0, -1.0, 3.0])),
    *((np.array(x), g) for x in WEIGHTS for g in vectors(len(x))),
    (np.array([1.0, 0.0, 0.0]), np.array([3.0, 2.0, 1.0])),  # the best corner is not in use
    (np.array([0.25, 0.5, 0.75]), np.array([1.0, 4.0, 1.0])),  # two corners tie
    (np.array([0.25, 0.5]), np.array([3.0, 1.0])),
]
POINTS = [
    np.array([0.9, 0.5, -0.2]),
    np.array([0.1, 0.2]),
    np.array([0.2, 3.0, 0.1]),
    np.array([0.25, 0.0, 0.75]),
    *vectors(3, 6),
]
TOTAL = {"k": "k is the total of the weights, which you can work out: k = x.sum()"}


def towards(
    pick: Callable[[Floats], SupportsIndex], total: Callable[[Floats], float] = np.sum
) -> Function:
    """A version of corner_step, whose corner has total(x) at the position pick(g)."""

    def corner_step(x: Floats, g: Floats, share: float) -> Floats:
        return (1 - share) * x + share * total(x) * np.eye(len(x))[pick(g)]

    return corner_step


def rescaled(z: Floats) -> Floats:
    return z / z.sum()


def shifted_evenly(z: Floats) -> Floats:
    return np.maximum(z - (z.sum() - 1) / len(z), 0)


def draw_state(dice: Dice) -> Probe:
    n = dice.length()
    return dice.weights(n), dice.array(n, decades=3)


def draw_corner_step(dice: Dice) -> Probe | None:
    x, g = draw_state(dice)
    return (x, g, dice.between(0, 1)) if np.sum(g == g.min()) <= 2 else None


EXERCISES = {
    "gap": Exercise(
        solution=optimality_gap,
        probes=STATES,
        symbols=TOTAL,
        draw=draw_state,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda x, g: x @ g - g.min(),
                "That assumes a total of 1. The total k is the sum of x.",
            ),
            Mistake(
                lambda x, g: x @ g - x.sum() * g.max(),
                "The best corner has the lowest slope, not the highest.",
            ),
            Mistake(
                lambda x, g: x.sum() * g.min() - x @ g,
                "The sign is reversed: a gap is never negative.",
            ),
            Mistake(
                lambda x, g: x @ g + x.sum() * abs(g.min()),
                "Right only when the lowest slope is 0 or less. It can be positive too, so "
                "subtract it with its own sign.",
            ),
            Mistake(
                lambda x, g: x @ g - x.sum() * g[x > 0].min(),
                "That looks only at the weights in use. The lowest slope may belong to a weight "
                "that is 0.",
            ),
        ],
    ),
    "nearest_weights": Exercise(
        solution=project,
        probes=[(z,) for z in POINTS],
        symbols={"count": "count runs from 1 to len(z), so it needs a loop."},
        tips={
            "^ZeroDivisionError": "Something that you divide by is 0. If that is count, do not "
            "let count start at 0: it runs over range(1, len(z) + 1)."
        },
        planted=lambda z: rescaled(np.maximum(z, 0)),
        draw=lambda dice: (dice.array(dice.length(), decades=3),),
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda z: rescaled(shifted_evenly(z)),
                "Clipping and rescaling is not a projection, even after a shift. Choose the "
                "shift so that no rescaling is needed.",
            ),
            Mistake(
                shifted_evenly,
                "That shares the excess among all the entries. Those that are cut off at 0 cannot "
                "pay their share, so share it among the others only.",
            ),
            Mistake(
                lambda z: project(z).max(),
                "That is the largest weight alone, as np.max gives. To cut each entry off at 0, "
                "use np.maximum.",
            ),
            Mistake(
                lambda z: np.sort(project(z))[::-1],
                "The right weights, but sorted. Subtract the shift from z in its own order.",
            ),
            Mistake(
                lambda z: np.minimum(project(z), np.maximum(z, 0)),
                "That never raises an entry. When the entries fall short of 1, the shift is "
                "negative.",
            ),
            Mistake(
                lambda z: z - (z.max() - project(z).max()),
                "The shift is right, but some entries end below 0. Cut them off at 0, with "
                "np.maximum.",
            ),
        ],
    ),
    "corner_step": Exercise(
        solution=towards(np.argmin),
        alternatives=[towards(lambda g: len(g) - 1 - np.argmin(g[::-1]))],  # the other, in a tie
        probes=[
            *((x, g, (0.25, 0.1, 0.7)[i % 3]) for i, (x, g) in enumerate(STATES)),
            *((*STATES[0], share) for share in (0.0, 1.0)),
        ],
        symbols=TOTAL,
        draw=draw_corner_step,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                towards(np.argmax),
                "That heads for the worst corner. The best one has the lowest slope.",
            ),
            Mistake(
                towards(np.argmin, total=lambda x: 1),
                "The corner holds the whole total k, which need not be 1.",
            ),
            Mistake(
                lambda x, g, share: towards(np.argmin)(x, g, 1 - share),
                "That goes the fraction 1 − share of the way. A share of 0 should stay at x.",
            ),
            Mistake(
                lambda x, g, share: (1 - share) * x + share * x.sum() * (g == g.min()),
                "When two slopes tie for the lowest, each gets the whole total. Pick one of them, "
                "as np.argmin does.",
            ),
            Mistake(
                lambda x, g, share: towards(np.argmin)(x, g, share) + share * x,
                "That adds a share of the corner, and takes nothing away, so the total grows. The "
                "way from x to the corner is corner − x.",
            ),
        ],
    ),
}
