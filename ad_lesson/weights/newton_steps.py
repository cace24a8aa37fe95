"""Newton steps, for a valley so narrow that the steps on the sphere only creep along it.

Each minimises a quadratic model of the loss exactly, over the shares that matter most.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .active_set import QR, Indices, NormalEquations, best_shares
from .loss import Loss, Point, first_lower, normalised
from .sensitivity import natural_scales
from .success import TOLERANCE, lower_quartile

MOST_STEPS = 8  # in a turn
MOST_SHARES = 1000  # bounds the size of the Hessian, so that memory stays O(n)
LEAST_MASS = 0.99  # those shares must add up to this much
LONG = 0.5  # a long difference drowns rounding errors, but needs a quadratic loss
SHORT = 1e-7  # for any other loss
LEAST_CURVATURE = 1e-15  # of the greatest: less is a rounding error
SLOPE_AS_CURVATURE = 1e-9  # gives a unit to a share in which the loss is linear


class Hessian(NamedTuple):
    """Completing the square turns a quadratic model into a least-squares problem."""

    chosen: Indices  # the shares that may move
    columns: Floats  # the Hessian is columns @ columns.T
    inverse: Floats  # the inverse of columns.T


def newton_steps(loss: Loss, here: Point, noise: float) -> Iterator[Point]:
    """One turn of ever lower points. It ends early if no lower point can be found."""
    scales = natural_scales(loss, here)
    hessian = None
    is_quadratic = _is_quadratic(loss, here, scales)
    for _ in range(MOST_STEPS):
        if hessian is None or not is_quadratic or len(scales) > MOST_SHARES:
            hessian = _measure_hessian(loss, here, scales, LONG if is_quadratic else SHORT)
        if hessian is None or here.gap == 0:
            return
        step = _minimum_of_model(here, hessian) - here.shares
        there = first_lower(loss, here, step, partial(np.add, here.shares), noise)
        if there is None:
            return
        here = there
        yield here


def _minimum_of_model(here: Point, hessian: Hessian) -> Floats:
    chosen, columns, inverse = hessian
    mass = here.shares[chosen].sum()
    mix = here.shares[chosen] / mass
    slopes = here.slopes[chosen]
    goal = mix @ columns - (slopes - slopes[0]) @ inverse / mass
    guess, _ = best_shares(NormalEquations(columns), goal[None], mix[None])
    target = here.shares.copy()
    target[chosen] = mass * best_shares(QR(columns), goal[None], guess, bold_rounds=0)[0][0]
    return target


def _measure_hessian(loss: Loss, here: Point, scales: Floats, length: float) -> Hessian | None:
    """By differences of the gradient. None if that fails, or if too many shares are in use."""
    downhill = np.maximum(-here.slopes, 0) * scales
    importance = here.shares / scales + downhill / (downhill.max() or 1) / len(scales)
    importance[here.shares.argmax()] = np.inf
    chosen = np.argsort(-importance)[:MOST_SHARES]
    if here.shares[chosen].sum() < LEAST_MASS:
        return None

    def change_towards(corner: np.intp) -> Floats:
        shares = (1 - length * scales[corner]) * here.shares
        shares[corner] += length * scales[corner]
        return (loss.at(shares).slopes - here.slopes)[chosen] / (length * scales[corner])

    # The first share is the largest. It is 1 less the others, so measure everything from it.
    matrix = np.array([change_towards(corner) for corner in chosen])
    matrix -= matrix[0]
    matrix -= matrix[:, :1]
    units = np.sqrt(np.abs(matrix.diagonal()) + SLOPE_AS_CURVATURE * np.abs(here.slopes[chosen]))
    units[units == 0] = lower_quartile(units)
    matrix = (matrix + matrix.T) / 2 / units / units[:, None]
    if not np.isfinite(matrix).all():
        return None
    eigenvalues, axes = np.linalg.eigh(matrix[1:, 1:])
    roots = np.sqrt(np.maximum(np.abs(eigenvalues), LEAST_CURVATURE))
    axes = np.insert(axes, 0, 0, axis=0)
    return Hessian(chosen, units[:, None] * axes * roots, axes / roots / units[:, None])


def _is_quadratic(loss: Loss, here: Point, scales: Floats) -> bool:
    """Along a line, the slopes of a quadratic change at a constant rate."""
    line = normalised(here.shares + scales * np.linspace(0, 1, len(scales)) ** 2) - here.shares
    changes = np.array([loss.at(here.shares + t * line).gradient - here.gradient for t in (0.5, 1)])
    middle, end = changes - changes[:, here.shares.argmax(), None]
    return bool(np.abs(end - 2 * middle) @ scales < TOLERANCE * np.abs(end) @ scales)
