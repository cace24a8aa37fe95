"""The exercises of lesson 14."""

from functools import partial

import numpy as np

from ...autodiff import gradient, hessian
from ...checks import Floats
from ...exercises.dice import ANY_UNIT, Dice
from ...exercises.exercise import Exercise, Function, Mistake, Probe
from ...exercises.probes import SOLVERS_DIGITS, USUAL_DIGITS, Named, arrays, formula

BOWL = Named("lambda p: p[0]**2 + 3 * p[0] * p[1]", lambda p: p[0] ** 2 + 3 * p[0] * p[1])
WAVY = Named("lambda p: np.sin(p[0] * p[-1]) + p @ p", lambda p: np.sin(p[0] * p[-1]) + p @ p)
CONE = Named("lambda p: np.sqrt(1 + p @ p)", lambda p: np.sqrt(1 + p @ p))
HILLS = Named("lambda p: np.sum(np.cos(p))", lambda p: np.sum(np.cos(p)))
SADDLE = formula("lambda p: p[0]**2 - p[1]**2")
OWN_NAMES = {
    "g": "Find the gradient of this loss: g = gradient(loss)(p)",
    "H": "Find the Hessian of this loss: H = hessian(loss)(p)",
}
NOT_SQUARES = (
    "That fits by squared errors. The most likely a and b are those with the least surprise, and "
    "only the surprise's Hessian gives error bars."
)


def forecast(loss: Function, p: Floats, move: Floats, start: int = 1, bend: float = 0.5) -> float:
    """The value at p and the curvature's term can each be given a wrong factor."""
    return start * loss(p) + move @ (gradient(loss)(p) + bend * hessian(loss)(p) @ move)


def sets_off_uphill(g: Floats, H: Floats) -> bool:
    return bool(g @ np.linalg.solve(H, g) < 0)


def line_search(
    loss: Function, p: Floats, turns: Function = sets_off_uphill, halvings: int = 60
) -> Floats:
    g, H = gradient(loss)(p), hessian(loss)(p)
    move = -np.linalg.solve(H, g)
    if turns(g, H):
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


def draw_loss_and_point(dice: Dice) -> tuple[Function, Floats]:
    """Bowls, hills and saddles, which lean, in any number of dimensions."""
    loss = dice.function(
        "lambda p: {unit} * (np.sum(np.cos(p)) + {} * p[0] * p[-1])",
        "lambda p: {unit} * (np.sqrt({} + p @ p) + np.sin(p[0]) / 4)",
        "lambda p: {unit} * (np.sum(p**4) - {} * np.sum(p)**2)",
        "lambda p: {unit} * np.log({} + np.sum((p - p[0]**2)**2))",
        unit=dice.unit(ANY_UNIT),
    )
    return loss, dice.array(dice.length(1, 6))


def draw_forecast(dice: Dice) -> Probe:
    loss, p = draw_loss_and_point(dice)
    return loss, p, dice.array(len(p))


def draw_line_search(dice: Dice) -> Probe | None:
    """Only where Newton's move exists, and rounding cannot decide which way it sets off."""
    loss, p = draw_loss_and_point(dice)
    g, H = gradient(loss)(p), hessian(loss)(p)
    if not np.linalg.cond(H) < 1000:
        return None
    move = np.linalg.solve(H, g)
    return (loss, p) if abs(g @ move) > 1e-3 * np.abs(g) @ np.abs(move) else None


def draw_shots(dice: Dice) -> Probe | None:
    """She scores less from further away, and has hits and misses from several distances."""
    distances = np.cumsum([dice.between(0.8, 1.6) for _ in range(dice.length(5, 9))]).round(2)
    tries = dice.randint(8, 40)
    chances = np.linspace(dice.between(0.6, 0.9), dice.between(0.1, 0.4), len(distances))
    counts = np.array([sum(dice.chance(chance) for _ in range(tries)) for chance in chances])
    is_clear = counts[0] > 0.6 * tries > 2 * counts[-1] and np.all(counts % tries)
    return (distances, counts, tries) if is_clear else None


EXERCISES = {
    "bowl_forecast": Exercise(
        solution=forecast,
        probes=[
            (BOWL, np.array([1.0, 2.0]), np.array([1.0, -1.0])),
            (BOWL, np.array([1.0, 2.0]), np.array([0.0, -4.0])),
            *((WAVY, *probe) for probe in [*arrays(2, 2), *arrays(3, 3)]),
        ],
        draw=draw_forecast,
        draws=20,
        digits=USUAL_DIGITS,
        symbols=OWN_NAMES,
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
            *((CONE, np.array(p)) for p in ([50.0, 2.0], [0.0, 0.0])),
            (SADDLE, np.array([1.0, 2.0])),
            *((WAVY, p) for (p,) in arrays(3)),
        ],
        draw=draw_line_search,
        draws=30,
        digits=USUAL_DIGITS,
        symbols=OWN_NAMES | {"move": "Find the move for this loss: move = newton_move(loss, p)"},
        mistakes=[
            Mistake(
                lambda loss, p: line_search(loss, p) - p, "That is the move. Return the new point."
            ),
            Mistake(
                partial(line_search, turns=lambda g, H: False, halvings=0),
                "That is Newton's step with no safeguard, and here it raises the loss.",
            ),
            Mistake(
                partial(line_search, halvings=1),
                "One halving is not enough here. Go on for as long as the loss would rise.",
            ),
            Mistake(
                partial(line_search, turns=lambda g, H: False),
                "Here Newton's move sets off uphill, and halving cannot mend that. Turn it round.",
            ),
            Mistake(
                partial(line_search, halvings=0),
                "That takes the whole move, and here it raises the loss. Halve it until it does "
                "not.",
            ),
            *(
                Mistake(
                    partial(line_search, turns=test),
                    "The curvature alone does not say which way the move sets off: on a saddle, "
                    "it can be either. Turn it round just when g @ move is positive.",
                )
                for test in (
                    lambda g, H: H[0, 0] < 0,
                    lambda g, H: np.linalg.eigvalsh(H)[0] < 0,
                )
            ),
        ],
    ),
    "even_chance": Exercise(
        solution=half_way,
        probes=[
            (np.array([1.0, 2.0, 4.0, 6.0]), np.array([9, 6, 5, 1]), 10),
            (np.array([1.0, 2.0, 3.0, 4.0, 5.0]), np.array([20, 17, 16, 15, 9]), 20),
            (np.array([2.0, 5.0, 7.0]), np.array([3, 2, 0]), 6),
            (np.array([1.0, 2.0, 3.0, 4.0]), np.array([12, 11, 9, 7]), 12),  # half is further out
        ],
        draw=draw_shots,
        draws=4,
        digits=SOLVERS_DIGITS,
        parts={"distance": "", "standard error": ""},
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
        tips={
            "No minimum was found|Singular matrix": "The surprise of these shots has one clear "
            "minimum. To test yours: at a = b = 0, it is ln 2 for each shot, hit or miss."
        },
    ),
}
