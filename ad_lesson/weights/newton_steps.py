"""Newton steps, for a valley so narrow that the steps on the sphere only creep along it.

Each minimises a quadratic model of the loss exactly, over the shares that matter most.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .active_set import Indices, by_normal_equations, by_qr
from .loss import Loss, Point
from .sensitivity import natural_scales, normalised
from .success import lower_quartile

MOST_SHARES = 1000  # bounds the size of the Hessian, so that memory stays O(n)


class Hessian(NamedTuple):
    """Completing the square turns a quadratic model into a least-squares problem."""

    chosen: Indices  # the shares that may move
    columns: Floats  # the Hessian is columns @ columns.T
    inverse: Floats  # the inverse of columns.T
    is_constant: bool


class NewtonSteps:
    def __init__(self, loss: Loss) -> None:
        self.loss, self.turn = loss, 8  # the most steps in one turn
        self.hessian: Hessian | None = None

    def steps(self, here: Point) -> Iterator[Point]:
        while here.is_finite and here.gap > 0:
            is_refining = self.hessian is not None
            if self.hessian is None or not self.hessian.is_constant:
                self.hessian = _measure_hessian(self.loss, here, natural_scales(self.loss, here))
            if self.hessian is None:
                return
            target = _minimum_of_model(here, self.hessian, is_refining or len(here.shares) <= 50)
            for length in 0.5 ** np.arange(20):
                there = self.loss.at((1 - length) * here.shares + length * target)
                if there.is_finite and self.loss.fall(here, there) > 0:
                    break
            else:
                return
            yield (here := there)


def _minimum_of_model(here: Point, hessian: Hessian, carefully: bool) -> Floats:
    chosen, columns = hessian.chosen, hessian.columns
    mass = here.shares[chosen].sum()
    mix, slopes = here.shares[chosen] / mass, here.slopes[chosen]
    goal = mix @ columns - (slopes - slopes[0]) @ hessian.inverse / mass
    best, _ = by_normal_equations(columns, goal, mix)
    target = here.shares.copy()
    target[chosen] = mass * (by_qr(columns, goal, best)[0] if carefully else best)
    return target


def _measure_hessian(loss: Loss, here: Point, scales: Floats) -> Hessian | None:
    """By differences of the gradient. None if that fails, or if too many shares are in use."""
    downhill = np.maximum(-here.slopes, 0) * scales
    importance = here.shares / scales + downhill / (downhill.max() or 1) / len(scales)
    importance[here.shares.argmax()] = np.inf
    chosen = np.argsort(-importance)[:MOST_SHARES]
    if here.shares[chosen].sum() < 0.99:
        return None
    # Long differences drown the rounding errors, but only a quadratic loss allows them.
    is_quadratic = _is_quadratic(loss, here, scales)

    def change_towards(corner: np.intp) -> Floats:
        length = (0.5 if is_quadratic else 1e-7) * scales[corner]
        shares = (1 - length) * here.shares
        shares[corner] += length
        return (loss.at(shares).slopes - here.slopes)[chosen] / length

    # The first share is the largest. It is 1 less the others, so measure everything from it.
    matrix = np.array([change_towards(corner) for corner in chosen])
    matrix -= matrix[0]
    matrix -= matrix[:, :1]
    units = np.sqrt(np.abs(matrix.diagonal()) + 1e-9 * np.abs(here.slopes[chosen]))
    units[units == 0] = lower_quartile(units)
    matrix = (matrix + matrix.T) / 2 / units / units[:, None]
    if not np.isfinite(matrix).all():
        return None
    eigenvalues, axes = np.linalg.eigh(matrix[1:, 1:])
    roots = np.sqrt(np.maximum(np.abs(eigenvalues), 1e-15))
    axes = np.insert(axes, 0, 0, axis=0)
    columns, inverse = units[:, None] * axes * roots, axes / roots / units[:, None]
    return Hessian(chosen, columns, inverse, is_quadratic and len(chosen) == len(scales))


def _is_quadratic(loss: Loss, here: Point, scales: Floats) -> bool:
    """Along a line, the slopes of a quadratic change at a constant rate."""
    line = normalised(here.shares + scales * np.linspace(0, 1, len(scales)) ** 2) - here.shares
    changes = np.array([loss.at(here.shares + t * line).gradient - here.gradient for t in (0.5, 1)])
    middle, end = changes - changes[:, here.shares.argmax(), None]
    return bool(np.abs(end - 2 * middle) @ scales < 1e-7 * np.abs(end) @ scales)
