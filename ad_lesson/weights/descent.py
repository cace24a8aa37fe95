"""Least squares on a large table, by steps that only multiply by it.

A few dozen such steps cost less than one exact solve. Most of their time goes on reading the table,
so they read a copy in single precision. `columns[j]` is the column of weight j.
"""

from typing import NamedTuple

import numpy as np

from ..checks import Floats
from ..simplex import project
from .active_set import QUICK_ERROR, Mask, NormalEquations

STRETCH = 16  # steps between exact gradients, which clear the errors of single precision
LEAST_GAIN = 3  # the descent goes on while each stretch divides the gap by this
SETTLED = 1e-8  # of the largest share: a step that is this short is the last
MOST_CONJUGATE_STEPS = 40  # a table that needs more has a flat direction
PUSH_LEFT = 1e-6  # a flat direction gets less of a random push only once in 10,000 tables


class Descent(NamedTuple):
    shares: Floats
    steps: int
    is_solved: bool


def descend(columns: Floats, target: Floats) -> Descent:
    """The best shares if the columns are unlike each other, and otherwise a guess at them."""
    with np.errstate(all="ignore"):  # a table that overflows single precision ends the steps
        equations = RoughEquations(columns)
        shares, steps, has_settled = _projected_steps(equations, target)
        is_clear = has_settled and shares[shares > 0].min() > QUICK_ERROR  # or it may stand for 0
        is_solved = is_clear and equations.is_accurate(shares[None], target[None]).item()
    return Descent(shares, steps, bool(is_solved))


class RoughEquations(NormalEquations):
    """The same estimate of an answer's error, without ever forming the normal equations."""

    def __init__(self, columns: Floats) -> None:
        super().__init__(columns)
        self.rough = columns.astype(np.float32)

    def change_in_gradient(self, step: Floats) -> Floats:
        return self.rough @ (step.astype(np.float32) @ self.rough)

    def _response(self, chosen: Mask, push: Floats) -> Floats:
        """By conjugate gradients, for one target. It is infinite if they do not finish."""
        scales = chosen[0] / self.lengths
        across = scales / np.linalg.norm(scales)  # the direction that would change the total

        def allowed(move: Floats) -> Floats:
            return move * chosen[0] - across * (across @ move)

        response = np.zeros(len(push))
        direction = left = allowed(push)
        enough = PUSH_LEFT**2 * (left @ left)
        for _ in range(MOST_CONJUGATE_STEPS):
            effect = allowed(scales * self.change_in_gradient(scales * direction))
            before = left @ left
            length = before / (direction @ effect)
            response += length * direction
            left = left - length * effect
            if left @ left < enough:
                return (scales * response)[None]
            direction = left + (left @ left) / before * direction
        return np.full(chosen.shape, np.inf)


def _projected_steps(equations: RoughEquations, target: Floats) -> tuple[Floats, int, bool]:
    """Lesson 07's projected descent: the shares, the steps, and whether they came to rest."""
    columns = equations.columns
    shares = np.full(len(columns), 1 / len(columns))
    rate = 1 / np.mean(equations.lengths**2)
    gaps: list[float] = []
    while len(gaps) < 2 * STRETCH or min(gaps[-STRETCH:]) < min(gaps[:-STRETCH]) / LEAST_GAIN:
        gradient = columns @ (shares @ columns - target)
        for _ in range(STRETCH):
            aim = shares - rate * gradient
            if not np.isfinite(aim).all():
                return shares, len(gaps), False
            gaps.append(shares @ (gradient - gradient.min()))
            before = shares
            shares = project(aim)
            step = shares - before
            if np.abs(step).max() < SETTLED * shares.max():
                return shares, len(gaps), True
            change = equations.change_in_gradient(step)
            gradient += change
            rate = (step @ step) / (step @ change)  # Barzilai and Borwein's: 1 / the curvature
    return shares, len(gaps), False
