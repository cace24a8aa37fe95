"""Newton steps, for a valley so narrow that the steps on the sphere only creep along it.

Each measures the curvature among the shares that matter, and solves that quadratic model exactly.
"""

from collections.abc import Iterator

import numpy as np

from ..checks import Floats
from .active_set import Indices, shortest_mixes
from .loss import Loss, Point

MOST_SHARES = 1000  # bounds the table of second derivatives, so that memory stays O(n)


def newton_steps(loss: Loss, here: Point) -> Iterator[Point]:
    while here.is_usable and here.gap > 0:
        matters = here.shares + np.maximum(-here.slopes, 0) / here.gap / len(here.shares)
        chosen = np.argsort(-matters)[:MOST_SHARES]
        if here.shares[chosen].sum() < 0.99 or (target := _model_best(loss, here, chosen)) is None:
            return
        for length in 0.5 ** np.arange(20):
            there = loss.at((1 - length) * here.shares + length * target)
            fell = there.is_usable and there.value < here.value
            if fell or (loss.is_no_worse(there, here) and there.gap < here.gap / 2):
                break
        else:
            return
        here = there
        yield here


def _model_best(loss: Loss, here: Point, chosen: Indices) -> Floats | None:
    """The best shares according to the quadratic model, when only the chosen ones may move."""
    mass = here.shares[chosen].sum()
    mix = here.shares[chosen] / mass
    # Long probes drown the rounding, but only a quadratic loss allows them.
    reach = 0.5 if _is_quadratic(loss, here) else 1e-7

    def towards_corners(point: Point) -> Floats:
        return mass * (point.slopes[chosen] - mix @ point.slopes[chosen])

    def probe(corner: np.intp) -> Floats:
        shares = here.shares.copy()
        shares[chosen] *= 1 - reach
        shares[corner] += reach * mass
        return towards_corners(loss.at(shares))

    slopes = towards_corners(here)
    table = (np.array([probe(corner) for corner in chosen]) - slopes) / reach
    if not np.isfinite(table).all():
        return None
    units = np.sqrt(np.abs(table.diagonal()) + 1e-9 * here.gap)
    bends, axes = np.linalg.eigh((table + table.T) / 2 / units / units[:, None])
    roots = np.sqrt(np.maximum(np.abs(bends), 1e-15))
    # Completing the square turns the model into a least-squares problem.
    rows = units[:, None] * axes * roots
    *_, (best, _) = shortest_mixes(rows - mix @ rows + (slopes / units) @ axes / roots)
    target = here.shares.copy()
    target[chosen] = mass * best
    return target


def _is_quadratic(loss: Loss, here: Point) -> bool:
    """The trapezium rule is exact for a quadratic, however long the step."""
    shares = here.shares / 2
    shares[shares.argmin()] += 0.5
    far = loss.at(shares)
    rise = far.value - here.value
    predicted = (here.slopes + far.slopes) @ (far.shares - here.shares) / 2
    return bool(abs(rise - predicted) < 1e-6 * abs(rise))
