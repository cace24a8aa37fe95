"""The exercises of lesson 15."""

from functools import partial

import numpy as np

from ...autodiff import gradient, jacobian
from ...autodiff.dispatch import Value
from ...autodiff.traced import Traced
from ...checks import Floats
from ...exercises.dice import Dice
from ...exercises.exercise import Exercise, Function, Mistake, NotAsAsked, Probe
from ...exercises.probes import SOLVERS_DIGITS, USUAL_DIGITS, Named, arrays, formula

FIRST = Named("lambda u: u[0]", lambda u: u[0])
SQUARES = Named("lambda u: u @ u", lambda u: u @ u)
QUICK = Named("lambda u, p: u / 4 + p", lambda u, p: u / 4 + p)
SLOW = Named("lambda u, p: 0.99 * u + p", lambda u, p: 0.99 * u + p)
RING = Named(
    "lambda u, p: 0.8 * np.sin(np.roll(u, 1)) + p", lambda u, p: 0.8 * np.sin(np.roll(u, 1)) + p
)
SCALED = formula("lambda u, p: u / 2 + p**2")
LAZY = formula("lambda u, p: 0.93 * u + p")  # needs most of the 200 rounds
TWO_ENDS = formula("lambda u, p: 2 * np.tanh(u) + p")  # the start says where it settles
SIGN = "every slope has the wrong sign. The two changes in the equation must cancel."


def orbit_angle(t: float, e: float) -> float:
    u = t
    for _ in range(400):  # each round shrinks the error by the factor e, or more
        u = t + e * np.sin(u)
    return u


def kepler(t: float, e: float, sign: int = 1) -> tuple[float, float, float]:
    u = orbit_angle(t, e)
    by_t = sign / (1 - e * np.cos(u))
    return u, by_t, by_t * np.sin(u)


def score_slopes(A: Floats, b: Floats, score: Function) -> Floats:
    return gradient(score)(np.linalg.solve(A, b))


def settle(update: Function, u: Floats, p: Floats, rounds: int = 200) -> Floats:
    for _ in range(rounds):
        u = update(u, p)
    return u


def settled_gradient(
    update: Function,
    score: Function,
    start: Floats,
    p: Floats,
    rounds: int = 200,
    matrix_from: Function = lambda J: np.eye(len(J)) - J.T,
    through_p: bool = True,
) -> Floats:
    """`matrix_from` makes the adjoint's matrix from the Jacobian of one round."""
    u = settle(update, start, p, rounds)
    by_u, by_p = jacobian(update, argnums=(0, 1))(u, p)
    adjoint = np.linalg.lstsq(matrix_from(by_u), gradient(score)(u))[0]
    return adjoint @ by_p if through_p else adjoint


def looped_gradient(
    update: Function, score: Function, start: Floats, p: Floats, rounds: int
) -> Floats:
    """The adjoint by a loop of its own, with a fixed number of rounds."""
    u = settle(update, start, p)
    by_u, by_p = jacobian(update, argnums=(0, 1))(u, p)
    g = gradient(score)(u)
    return settle(lambda adjoint, g: g + adjoint @ by_u, 0 * g, g, rounds) @ by_p


def bearings(towers: Floats, distances: Floats, spot: Floats) -> tuple[Floats, Floats, Floats]:
    """The directions from the towers, the misses, and the Hessian of half their squares."""
    ranges = np.linalg.norm(spot - towers, axis=1)
    directions = (spot - towers) / ranges[:, None]
    shares = distances / ranges
    H = directions.T * shares @ directions + np.sum(1 - shares) * np.eye(2)
    return directions, ranges - distances, H


def best_spot(towers: Floats, distances: Floats, spot: Floats) -> Floats:
    for _ in range(12):
        directions, misses, H = bearings(towers, distances, spot)
        spot = spot - np.linalg.solve(H, misses @ directions)
    return spot


def locate(
    towers: Floats, distances: Floats, guess: Floats, score: tuple[int, int] = (1, 0)
) -> tuple[Floats, Floats]:
    spot = best_spot(towers, distances, guess)
    directions, _, H = bearings(towers, distances, spot)
    return spot, directions @ np.linalg.solve(H, score)


def locate_by_straight_lines(
    towers: Floats, distances: Floats, guess: Floats
) -> tuple[Floats, Floats]:
    spot = best_spot(towers, distances, guess)
    return spot, np.linalg.pinv(bearings(towers, distances, spot)[0])[0]


def slopes_at_the_guess(towers: Floats, distances: Floats, guess: Floats) -> tuple[Floats, Floats]:
    directions, _, H = bearings(towers, distances, guess)
    return best_spot(towers, distances, guess), directions @ np.linalg.solve(H, [1, 0])


THREE_TOWERS = np.array([[0.0, 0.0], [8.0, 0.0], [3.0, 9.0]])
ALONG_A_ROAD = np.array([[0.0, 0.0], [5.0, 1.0], [10.0, 0.0]])  # only the guess says which side
FOUR_TOWERS = np.array([[-6.0, 1.0], [2.0, 7.0], [5.0, -4.0], [-3.0, -8.0]])


def draw_score(dice: Dice) -> Function:
    return dice.function(
        "lambda u: u[-1] - {} * u[0]",
        "lambda u: np.sum((u - {})**2)",
        "lambda u: u[0] * np.sin({} * u[-1])",
    )


def draw_river(dice: Dice) -> Probe | None:
    n = dice.length(1, 8)
    A = dice.array(n, n)
    return (A, dice.array(n), draw_score(dice)) if np.linalg.cond(A) < 50 else None


def draw_loop(dice: Dice) -> Probe:
    """Each round shrinks any distance by a fifth or more. p need not be as long as u."""
    update = dice.function(
        "lambda u, p: np.cos(p[0] * np.roll(u, 1)) / 4 + {} * p[-1]",
        "lambda u, p: {} * np.tanh(np.cumsum(u) / len(u) + np.sum(p)) / 2.5",
        "lambda u, p: -0.4 * u[::-1] + np.sin(p[0]) * 0.4 * u[0] + {} * np.exp(p[-1] / 3)",
    )
    return update, draw_score(dice), dice.array(dice.length(1, 6)), dice.array(dice.length(1, 5))


def draw_towers(dice: Dice) -> Probe:
    """They stand all round her, so the best spot is well defined."""
    count = dice.length(3, 20)
    spot = np.array([dice.between(-20, 20), dice.between(-20, 20)])
    bearings = 2 * np.pi * (np.arange(count) / count + dice.random()) + dice.array(count) / 10
    ranges = np.array([dice.between(4, 12) for _ in range(count)])
    towers = spot + ranges[:, None] * np.column_stack([np.cos(bearings), np.sin(bearings)])
    return towers.round(1), (ranges + dice.array(count) / 5).round(1), spot.round()


def off_the_tape(function: Function, update: Function, *inputs: object) -> object:
    """The loop is on the tape if one round's differentiated result goes into the next."""
    latest = None

    def watched(u: Value, p: Value) -> Value:
        nonlocal latest
        if u is latest and isinstance(u, Traced):
            raise NotAsAsked(
                "That differentiates through the loop, so every round goes on the tape. Run the "
                "loop on plain numbers, and then use the equation that the settled u solves."
            )
        latest = update(u, p)
        return latest

    return function(watched, *inputs)


EXERCISES = {
    "kepler": Exercise(
        solution=kepler,
        probes=[
            (1.0, 0.5),
            *((t, e) for t in (2.0, 0.0, 0.3, 0.7, -0.7, 5.5, 20.0) for e in (0.0, 0.2, 0.9)),
        ],
        draw=lambda dice: (dice.number(decades=2), dice.choice([0.9, dice.between(0, 0.9)])),
        draws=25,
        mistakes=[
            Mistake(partial(kepler, sign=-1), f"The angle is right, but {SIGN}"),
            Mistake(
                lambda t, e: (u := orbit_angle(t, e), 1, np.sin(u)),
                "The angle is right. Each slope must still be divided by ∂F/∂u.",
            ),
            Mistake(
                lambda t, e: (orbit_angle(t, e), 1, 0),
                "The angle is right, but those are the slopes of a search that only compares. "
                "Differentiate the equation instead.",
            ),
            Mistake(
                lambda t, e: np.array(kepler(t, e))[[0, 2, 1]],
                "The two slopes are swapped. That with respect to t comes first.",
            ),
        ],
        tolerance=3e-8,  # an angle to eight decimals moves the steepest slope by less
    ),
    "inflow_slopes": Exercise(
        solution=lambda A, b, score: score_slopes(A, b, score) @ np.linalg.inv(A),
        probes=[
            (np.array([[1.0, 0.0], [-1.0, 1.0]]), np.array([1.0, 2.0]), FIRST),
            *(((A + 4 * np.eye(3)).round(1), b, SQUARES) for A, b in arrays((3, 3), 3)),
        ],
        planted=lambda A, b, score: np.linalg.solve(A, score_slopes(A, b, score)),
        draw=draw_river,
        draws=25,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(score_slopes, "That is the gradient with respect to u. Carry it back to b."),
            Mistake(
                lambda A, b, score: score_slopes(A, b, score) @ A,
                "That multiplies by the transpose. The adjoint is found by solving with it.",
            ),
            Mistake(
                lambda A, b, score: np.linalg.solve(A.T, score_slopes(A.T, b, score)),
                "The levels still solve A @ u = b. Only the way back uses the transpose.",
            ),
        ],
    ),
    "settled_gradient": Exercise(
        solution=settled_gradient,
        probes=[
            (QUICK, SQUARES, np.array([0.0, 1.0]), np.array([4.5, 9.0])),
            (RING, FIRST, np.array([1.0, 2.0, 3.0]), np.array([0.1, 0.0, -0.05])),
            (RING, SQUARES, np.zeros(3), np.array([0.5, -1.0, 2.0])),
            (SLOW, FIRST, np.array([1.0, 2.0]), np.array([0.01, 0.02])),  # settled from the start
            (SCALED, FIRST, np.zeros(2), np.array([2.0, 3.0])),
            (LAZY, SQUARES, np.zeros(2), np.array([0.07, 0.14])),
            *((TWO_ENDS, FIRST, np.array([start]), np.array([0.5])) for start in (-2.0, -0.4)),
        ],
        observe=off_the_tape,
        draw=draw_loop,
        draws=8,
        digits=SOLVERS_DIGITS,
        mistakes=[
            Mistake(lambda *inputs: -settled_gradient(*inputs), f"The sizes are right, but {SIGN}"),
            Mistake(
                partial(settled_gradient, rounds=0),
                "That uses the equation at the start, which does not solve it. Let the loop "
                "settle first.",
            ),
            Mistake(
                partial(settled_gradient, matrix_from=lambda J: -J.T),
                "That takes update(u, p) = 0 for the equation. At the settled u, update gives u.",
            ),
            Mistake(
                partial(settled_gradient, matrix_from=lambda J: np.eye(len(J))),
                "That is the slope through the last round alone. The u that goes into that round "
                "depends on p too.",
            ),
            Mistake(
                partial(settled_gradient, matrix_from=lambda J: np.eye(len(J)) - J),
                "The adjoint's solve needs the transpose of the Jacobian.",
            ),
            *(
                Mistake(
                    partial(looped_gradient, rounds=rounds),
                    f"That is the slope after about {rounds} rounds. Here the value is settled "
                    "from the start, but the slope needs far longer. Solve for the adjoint.",
                )
                for rounds in (200, 300, 400, 500)
            ),
            Mistake(
                partial(settled_gradient, through_p=False),
                "That is the adjoint, the slope with respect to something added to each round. It "
                "must still be multiplied by the Jacobian of update with respect to p.",
            ),
        ],
    ),
    "locate": Exercise(
        solution=locate,
        probes=[
            (THREE_TOWERS, np.array([5.2, 6.1, 5.3]), np.array([3.5, 3.5])),
            (FOUR_TOWERS, np.array([7.5, 7.4, 5.0, 8.9]), np.array([1.0, 0.0])),
            (FOUR_TOWERS, np.array([4.4, 9.8, 8.5, 5.7]), np.array([-2.0, -2.0])),
            (ALONG_A_ROAD, np.array([7.3, 7.0, 8.4]), np.array([4.0, -6.0])),
            (ALONG_A_ROAD, np.array([7.3, 6.0, 8.4]), np.array([4.0, 6.0])),
        ],
        draw=draw_towers,
        draws=5,
        digits=SOLVERS_DIGITS,
        parts={"spot": "", "gradient": ""},
        mistakes=[
            Mistake(partial(locate, score=(-1, 0)), f"The spot is right, but {SIGN}"),
            Mistake(
                partial(locate, score=(0, 1)),
                "The spot is right, but those slopes are for its north coordinate. East is first.",
            ),
            Mistake(
                slopes_at_the_guess,
                "The spot is right, but those slopes were taken at the guess. The gradient of "
                "the loss is 0 only at the best spot.",
            ),
            Mistake(
                locate_by_straight_lines,
                "The spot is right, and the slopes are close. They leave out a part of the "
                "Hessian, which is 0 only if the distances fit exactly.",
            ),
            Mistake(best_spot, "That is the right spot. Return the gradient too, after a comma."),
            Mistake(
                lambda *inputs: (best_spot(*inputs), 0 * inputs[1]),
                "The spot is right, but every slope is 0, so nothing depends on the distances. The "
                "loss must use those that it is given as its second argument.",
            ),
        ],
        tips={
            "at least two-dimensional|cannot reshape array": "implicit_gradient needs an "
            "equation for each coordinate. At a minimum, those are the entries of the "
            "loss's gradient.",
        },
    ),
}
