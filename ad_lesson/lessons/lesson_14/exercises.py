"""The exercises of lesson 14."""

from functools import partial

import numpy as np

from ...autodiff import gradient, hessian
from ...checks import Floats
from ...exercises.exercise import Exercise, Function, Mistake
from ...exercises.probes import Named, arrays

BOWL = Named("lambda p: p[0]**2 + 3 * p[0] * p[1]", lambda p: p[0] ** 2 + 3 * p[0] * p[1])
WAVY = Named("lambda p: np.sin(p[0] * p[-1]) + p @ p", lambda p: np.sin(p[0] * p[-1]) + p @ p)
CONE = Named("lambda p: np.sqrt(1 + p @ p)", lambda p: np.sqrt(1 + p @ p))
HILLS = Named("lambda p: np.sum(np.cos(p))", lambda p: np.sum(np.cos(p)))
NOT_SQUARES = (
    "That fits by squared errors. The most likely a and b are those with the least surprise, and "
    "only the surprise's Hessian gives error bars."
)


def forecast(loss: Function, p: Floats, move: Floats, start: int = 1, bend: float = 0.5) -> float:
    """The value at p and the curvature's term can each be given a wrong factor."""
    return start * loss(p) + move @ (gradient(loss)(p) + bend * hessian(loss)(p) @ move)


def line_search(loss: Function, p: Floats, turns: bool = True, halvings: int = 60) -> Floats:
    g = gradient(loss)(p)
    move = -np.linalg.solve(hessian(loss)(p), g)
    if turns and g @ move > 0:
        move = -move
    for _ in range(halvings):
        if loss(p + move) <= loss(p):
            break
        move = move / 2
    return p + move


def fit_shots(
    distances: Floats, counts: Floats, tries: int, squares: bool = False
) -> tuple[Floats, Floats]:
    """(a, b) and the Hessian of the surprise, by hand. `squares` fits the shares by squares."""
    rows = np.column_stack([np.ones(len(distances)), distances])
    p = np.zeros(2)
    for _ in range(30):
        chance = 1 / (1 + np.exp(rows @ p))
        spread = chance * (1 - chance)
        weighted = rows.T * spread if squares else rows.T
        p = p + np.linalg.solve(weighted * spread @ rows, weighted @ (chance - counts / tries))
    return p, tries * rows.T * spread @ rows


def half_way_at(best: Floats, covariance: Floats) -> tuple[float, float]:
    a, b = best
    slopes = np.array([-1 / b, a / b**2])
    return -a / b, np.sqrt(slopes @ covariance @ slopes)


def half_way(
    distances: Floats, counts: Floats, tries: int, covariance_from: Function = np.linalg.inv
) -> tuple[float, float]:
    best, H = fit_shots(distances, counts, tries)
    return half_way_at(best, covariance_from(H))


def half_way_by_squares(
    distances: Floats, counts: Floats, tries: int, of_counts: bool = False
) -> tuple[float, float]:
    """The squared errors of the shares, or of the counts, are taken for the surprise."""

    def squares(p: Floats) -> float:
        misses = 1 / (1 + np.exp(p[0] + p[1] * distances)) - counts / tries
        return np.sum((tries * misses if of_counts else misses) ** 2)

    best = fit_shots(distances, counts, tries, squares=True)[0]
    return half_way_at(best, np.linalg.inv(hessian(squares)(best)))


EXERCISES = {
    "bowl_forecast": Exercise(
        solution=forecast,
        probes=[
            (BOWL, np.array([1.0, 2.0]), np.array([1.0, -1.0])),
            (BOWL, np.array([1.0, 2.0]), np.array([0.0, -4.0])),
            *((WAVY, *probe) for probe in [*arrays(2, 2), *arrays(3, 3)]),
        ],
        mistakes=[
            Mistake(
                partial(forecast, bend=1),
                "The curvature's term is twice too large. The second derivative of c·δ² is 2c, "
                "so it needs the factor ½.",
            ),
            Mistake(partial(forecast, bend=0), "That is the tangent's forecast. Add the bend."),
            Mistake(
                partial(forecast, start=0), "That is the change in the loss. Add the loss at p."
            ),
        ],
    ),
    "halving_step": Exercise(
        solution=line_search,
        probes=[
            *((CONE, np.array(p)) for p in ([0.5, 0.0], [1.0, 1.0], [3.0, -1.0], [0.1, 0.2, 1.2])),
            *((HILLS, np.array(p)) for p in ([0.6, 0.9], [0.1, -0.2], [1.4, 1.4], [2.0, -0.5])),
            *((WAVY, p) for (p,) in arrays(3)),
        ],
        mistakes=[
            Mistake(
                lambda loss, p: line_search(loss, p) - p, "That is the move. Return the new point."
            ),
            Mistake(
                partial(line_search, turns=False, halvings=0),
                "That is Newton's step with no safeguard, and here it raises the loss.",
            ),
            Mistake(
                partial(line_search, halvings=1),
                "One halving is not enough here. Go on for as long as the loss would rise.",
            ),
            Mistake(
                partial(line_search, turns=False),
                "Here Newton's move sets off uphill, and halving cannot mend that. Turn it round.",
            ),
        ],
        tolerance=1e-10,
    ),
    "even_chance": Exercise(
        solution=half_way,
        probes=[
            (np.array([1.0, 2.0, 4.0, 6.0]), np.array([9, 6, 5, 1]), 10),
            (np.array([1.0, 2.0, 3.0, 4.0, 5.0]), np.array([20, 17, 16, 15, 9]), 20),
            (np.array([2.0, 5.0, 7.0]), np.array([3, 2, 0]), 6),
        ],
        mistakes=[
            Mistake(
                lambda *shots: (half_way(*shots)[0], half_way(*shots)[1] ** 2),
                "The distance is right. The second number is its variance: take the square root.",
            ),
            Mistake(
                partial(half_way, covariance_from=lambda H: np.diag(np.diag(np.linalg.inv(H)))),
                "The distance is right, but its error ignores the lean: a and b err together. "
                "Use the whole covariance.",
            ),
            Mistake(
                partial(half_way, covariance_from=lambda H: H),
                "The distance is right. The covariance is the inverse of the Hessian.",
            ),
            Mistake(
                lambda d, counts, n: half_way(d, counts, n, lambda H: np.linalg.inv(H / len(d))),
                "The distance is right, but its error is too large. Add the surprises up: a mean "
                "forgets how much data there is.",
            ),
            Mistake(
                lambda d, counts, n: half_way(d, counts, n, lambda H: np.linalg.inv(H / n)),
                "The distance is right, but its error is that of one shot from each distance. "
                "Every shot adds its own surprise, so use the counts, and not their shares.",
            ),
            Mistake(half_way_by_squares, NOT_SQUARES),
            Mistake(partial(half_way_by_squares, of_counts=True), NOT_SQUARES),
            Mistake(
                lambda *shots: fit_shots(*shots)[0],
                "Those are a and b, and they are right. Now find the distance at which "
                "a + b·d = 0, and its error.",
            ),
        ],
        tolerance=1e-4,  # room for any solver's rule for stopping
        tips={
            "No minimum was found|Singular matrix": "Do both the hits and the misses add to your "
            "surprise? Is it minus the logarithm?"
        },
    ),
}
