"""The exercises of lesson 15."""

from functools import partial

import numpy as np

from ...autodiff import gradient, jacobian
from ...checks import Floats
from ...exercises.exercise import Exercise, Function, Mistake
from ...exercises.probes import Named, arrays

FIRST = Named("lambda u: u[0]", lambda u: u[0])
SQUARES = Named("lambda u: u @ u", lambda u: u @ u)
QUICK = Named("lambda u, p: u / 4 + p", lambda u, p: u / 4 + p)
SLOW = Named("lambda u, p: 0.99 * u + p", lambda u, p: 0.99 * u + p)
RING = Named(
    "lambda u, p: 0.8 * np.sin(np.roll(u, 1)) + p", lambda u, p: 0.8 * np.sin(np.roll(u, 1)) + p
)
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
) -> Floats:
    """`matrix_from` makes the adjoint's matrix from the Jacobian of one round."""
    u = settle(update, start, p, rounds)
    by_u, by_p = jacobian(update, argnums=(0, 1))(u, p)
    return np.linalg.lstsq(matrix_from(by_u), gradient(score)(u))[0] @ by_p


def unrolled_gradient(update: Function, score: Function, start: Floats, p: Floats) -> Floats:
    return gradient(lambda p: score(settle(update, start, p)))(p)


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
FOUR_TOWERS = np.array([[-6.0, 1.0], [2.0, 7.0], [5.0, -4.0], [-3.0, -8.0]])

EXERCISES = {
    "kepler": Exercise(
        solution=kepler,
        probes=[
            (1.0, 0.5),
            *((t, e) for t in (2.0, 0.0, 0.3, 0.7, -0.7, 5.5, 20.0) for e in (0.0, 0.2, 0.9)),
        ],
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
        tolerance=1e-6,  # an angle to eight decimals moves the steepest slope by less
    ),
    "inflow_slopes": Exercise(
        solution=lambda A, b, score: score_slopes(A, b, score) @ np.linalg.inv(A),
        probes=[
            (np.array([[1.0, 0.0], [-1.0, 1.0]]), np.array([1.0, 2.0]), FIRST),
            *(((A + 4 * np.eye(3)).round(1), b, SQUARES) for A, b in arrays((3, 3), 3)),
        ],
        planted=lambda A, b, score: np.linalg.solve(A, score_slopes(A, b, score)),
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
        ],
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
            Mistake(
                unrolled_gradient,
                "That is the slope of the unrolled loop. Here the value is settled from the "
                "start, but 200 rounds are too few for the slope. Use the equation instead.",
            ),
        ],
        advice="A loop for the slope may settle far later than the loop for the value. Solve for "
        "the adjoint, as implicit_gradient does.",
        tolerance=1e-6,  # room for a loop that stops once it has settled
    ),
    "locate": Exercise(
        solution=locate,
        probes=[
            (THREE_TOWERS, np.array([5.2, 6.1, 5.3]), np.array([3.5, 3.5])),
            (FOUR_TOWERS, np.array([7.5, 7.4, 5.0, 8.9]), np.array([1.0, 0.0])),
            (FOUR_TOWERS, np.array([4.4, 9.8, 8.5, 5.7]), np.array([-2.0, -2.0])),
        ],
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
        ],
        advice="If the spot is right, check that your loss uses the distances that it is given as "
        "its second argument. Otherwise nothing depends on them, and every slope is 0.",
        tolerance=1e-4,  # room for any solver's rule for stopping
        tips={
            "did not settle": "The loss takes the spot first, and then the distances.",
            "at least two-dimensional": "The equation is not the loss, but its gradient.",
        },
    ),
}
