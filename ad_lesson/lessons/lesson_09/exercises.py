"""The exercises of lesson 09."""

from collections.abc import Callable, Iterable

import numpy as np

from ...checks import Floats
from ...exercises.dice import ANY_UNIT, Dice
from ...exercises.exercise import Exercise, Mistake, Probe
from ...exercises.probes import USUAL_DIGITS, extremes, numbers, vectors

Tape = list[list[tuple[int, float]]]  # for each node, each parent's place and local slope

TAPES: list[Tape] = [
    [[], [(0, 2.0)], [(0, 3.0), (1, 5.0)]],
    [[], [(0, 1.5), (0, 1.5)]],  # x * x: one parent, twice
    [[], [(0, 2.0)], [(0, 3.0)]],  # a node that the output does not use
    [[], [], [(0, 2.0)], [(0, -1.0), (1, 0.0), (2, 4.0)]],  # three parents
    *(
        [[], [], [(0, a), (1, b)], [(2, c), (2, d)], [(3, d), (0, a)]]
        for a, b, c, d in numbers(4, size=8)
    ),
    [[]],
]


def sweep(
    update: Callable[[float, float, float], float],
    order: Callable[[range], Iterable[int]] = reversed,
) -> Callable[[Tape], list[float]]:
    """A version of sweep_back in which a parent's slope becomes update(so_far, slope, local)."""

    def sweep_back(tape: Tape) -> list[float]:
        slopes = [0.0] * (len(tape) - 1) + [1.0]
        for place in order(range(len(tape))):
            for parent, local in tape[place]:
                slopes[parent] = update(slopes[parent], slopes[place], local)
        return slopes

    return sweep_back


VILLAGES = [
    (np.array([[1.0, 2.0], [5.0, 2.0], [2.0, 5.0]]), np.array([30.0, 40.0, 35.0])),
    (np.array([[-2.0, 1.0], [3.0, 2.0], [1.0, -3.0], [0.5, 4.0]]), np.array([9.0, 6.0, 8.0, 5.0])),
    (np.array([[21.0, 7.0], [25.0, 8.0], [22.0, 3.0]]), np.array([210.0, 150.0, 180.0])),
]


def shortest_walks(places: Floats, children: Floats) -> Floats:
    """Weiszfeld's method: the mean of the places, weighted by children ÷ distance, repeated."""
    site = places.mean(axis=0)
    for _ in range(200):
        pulls = children / np.hypot(*(places - site).T)
        site = pulls @ places / pulls.sum()
    return site


def draw_tape(dice: Dice) -> Probe:
    def parents(place: int) -> list[tuple[int, float]]:
        count = dice.randint(0, 3) if place else 0
        return [(dice.randrange(place), dice.number(decades=0)) for _ in range(count)]

    return ([parents(place) for place in range(dice.length(2))],)


def draw_villages(dice: Dice) -> Probe | None:
    """Only those that plain descent can solve, with the rate and the steps that the hint gives."""
    count = dice.length(3, 9)
    centre = np.round([dice.number(), dice.number()])
    places = centre + np.array([[dice.between(-4, 4) for _ in range(2)] for _ in range(count)])
    children = np.array([float(dice.randint(10, 60)) for _ in range(count)])
    ways = places - shortest_walks(places, children)
    distances = np.linalg.norm(ways, axis=1)
    if not distances.min() > 1:
        return None
    pulls = children / children.sum() / distances
    hessian = pulls.sum() * np.eye(2) - ways.T * (pulls / distances**2) @ ways
    lowest, highest = np.linalg.eigvalsh(hessian)
    return (places.round(2), children) if 0.1 < lowest and highest < 0.4 else None


EXERCISES = {
    "quotient_slopes": Exercise(
        solution=lambda u, v: (1 / v, -u / v**2),
        probes=[
            (u, v) for u, v in [(6.0, 2.0), *numbers(2), *extremes(1.5, 2.0), (1.0, 1e-7)] if v
        ],
        symbols=dict.fromkeys(
            ["du", "dv"], "A local slope needs only u and v. The backward sweep does the rest."
        ),
        draw=lambda dice: (dice.number(ANY_UNIT), dice.nonzero(ANY_UNIT)),
        mistakes=[
            Mistake(
                lambda u, v: (1 / v, u / v**2),
                "The slope with respect to v needs a minus sign: when u and v are positive, a "
                "growing v shrinks the quotient.",
            ),
            Mistake(
                lambda u, v: (1 / v, -u / v),
                "The slope of 1/v is −1/v². The square is missing.",
            ),
            Mistake(
                lambda u, v: (1 / v, -1 / v**2),
                "−1/v² is the slope of 1/v. For u/v, the factor u stays.",
            ),
        ],
    ),
    "sweep_back": Exercise(
        solution=sweep(lambda so_far, slope, local: so_far + slope * local),
        probes=[(tape,) for tape in TAPES],
        planted=sweep(lambda so_far, slope, local: slope * local),
        draw=draw_tape,
        mistakes=[
            Mistake(
                sweep(lambda so_far, slope, local: so_far + local),
                "The chain rule is missing: multiply the local slope by this node's adjoint, the "
                "slope that has reached it.",
            ),
            Mistake(
                sweep(lambda so_far, slope, local: so_far + slope * local, order=iter),
                "Only the last node's adjoint is passed on, as when the tape is walked forwards. A "
                "node must have all of its adjoint before it passes any on.",
            ),
        ],
    ),
    "running_sum_back": Exercise(
        solution=lambda g: np.cumsum(g[::-1])[::-1],
        probes=[(g,) for g in [np.array([1.0, 10.0, 100.0]), *vectors(4, 1, 7)]],
        symbols={"x": "You need only g: every local slope is 1, whatever x is."},
        draw=lambda dice: (dice.array(dice.length(), decades=3),),
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(np.cumsum, "That sums forwards. Input i feeds output i and the later ones."),
            Mistake(
                lambda g: np.cumsum(g[::-1]),
                "Right sums, in reverse order. Turn them round.",
            ),
            Mistake(
                lambda g: np.cumsum(g)[::-1],
                "Those sums start from the first entry of g. They should start from the last, so "
                "reverse g before summing too.",
            ),
        ],
    ),
    "school_site": Exercise(
        solution=shortest_walks,
        probes=VILLAGES,
        tolerance=3e-4,  # a metre or two, for places a few km from the origin
        advice="That is not the best site. To find out why, print your loss at each step. If it "
        "jumps about, lower the rate. If it is still falling, take more steps. If it has settled, "
        "check the loss against the story.",
        draw=draw_villages,
        draws=3,
        mistakes=[
            Mistake(
                lambda places, children: np.average(places, 0, children),
                "That is where the squares of the walks add up to the least. The children walk "
                "the distances themselves: take a square root for each village, before you add.",
            ),
            Mistake(
                lambda places, children: shortest_walks(places, np.ones(len(places))),
                "That counts each village once. Its distance is walked by each of its children.",
            ),
            Mistake(
                lambda places, children: places.mean(axis=0),
                "That is the plain mean of the places, which takes no account of the children. A "
                "loss needs one distance for each village, times its number of children.",
            ),
            Mistake(
                lambda places, children: np.average(
                    np.linalg.norm(places - shortest_walks(places, children), axis=1), 0, children
                ),
                "That is the shortest average walk. Return the position at which you found it.",
            ),
        ],
    ),
}
