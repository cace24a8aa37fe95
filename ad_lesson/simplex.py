"""The simplex is the set of all weights that are never negative and have a given total."""

import numpy as np
from numpy.typing import ArrayLike

from .checks import Floats, finite_vector, positive_number


def optimality_gap(weights: ArrayLike, weight_gradient: ArrayLike) -> float:
    """x·g − k·min(g): the most that the loss could fall if it kept its present slopes.

    It is 0 exactly where no feasible direction descends. For a convex loss, the best loss is
    no further below the present one than this.
    """
    g = np.asarray(weight_gradient)
    return float(np.dot(weights, g - g.min()))


def project(point: ArrayLike, total: float = 1.0) -> Floats:
    """The weights nearest to `point`: lower all entries by one amount, and cut off at 0."""
    z = finite_vector(point, "point")
    z = z - z.max()  # changes nothing on paper, and keeps a far point from swallowing the total
    excess = np.cumsum(np.sort(z)[::-1]) - positive_number(total, "total")
    return np.maximum(z - np.max(excess / np.arange(1, z.size + 1)), 0)
