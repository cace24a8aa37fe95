"""Quasi-Newton steps on the sphere itself: the shares are y², for a point y at distance 1.

There are no angles, so no share comes before another. Time and memory per step are O(n).
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..checks import Floats
from .lbfgs import InverseHessian
from .loss import Loss, Point, first_lower, normalised

SMALLEST_SHARE = 1e-60  # a coordinate at exactly 0 would have no gradient, and could never grow
SPARE_STEPS = 100  # a turn has these, and one more for each weight
MOST_STEPS = 1000  # in a turn; by then, Newton's steps are the better bet


def sphere_steps(loss: Loss, start: Point, noise: float) -> Iterator[Point]:
    """One turn of ever lower points. It ends early if no lower point can be found."""
    here = loss.at(np.maximum(start.shares, SMALLEST_SHARE))
    curvature = np.full(len(here.shares), here.gap)
    inverse_hessian = InverseHessian(len(here.shares))
    for _ in range(min(SPARE_STEPS + len(here.shares), MOST_STEPS)):
        y = np.sqrt(here.shares)
        gradient = 2 * y * here.slopes
        # The second derivative with respect to y has two terms: the loss curves, as does y².
        diagonal = 4 * curvature * here.shares + 2 * np.abs(here.slopes)
        direction = -inverse_hessian.times(gradient, diagonal)
        direction /= np.maximum(1, np.linalg.norm(direction))  # no longer than the radius
        there = first_lower(loss, here, direction, partial(_shares_after, y), noise)
        if there is None:
            return
        new_y = np.sqrt(there.shares)
        inverse_hessian.remember(new_y - y, 2 * new_y * there.slopes - gradient)
        curvature = _estimate_curvature(here, there, curvature)
        here = there
        yield here


def _shares_after(y: Floats, step: Floats) -> Floats:
    return normalised(np.maximum((y + step) ** 2, SMALLEST_SHARE))


def _estimate_curvature(old: Point, new: Point, curvature: Floats) -> Floats:
    """The second derivative with respect to each share, modelled as a constant over shareᵖ.

    p is 0 for least squares, 1 for an entropy and 2 for a logarithm. The last step tells which.
    """
    step = new.shares - old.shares
    change = new.slopes - old.slopes
    product = step @ change
    if not product > 0:
        return curvature
    change /= product  # keeps its square from overflowing
    middle = (old.shares + new.shares) / 2
    free = middle / (middle + np.abs(new.slopes) / (2 * curvature))  # near 0 for a share held at 0
    scales = np.array([middle**0, middle, middle**2])  # a row for each p
    weights = scales * free
    means = weights @ change / weights.sum(axis=1)
    variances = np.vecdot(weights, (change - means[:, None]) ** 2)
    power = int((variances * (step / scales @ step)).argmin())
    if not variances[power] > 0:
        return curvature
    return variances[power] * product / new.shares**power
