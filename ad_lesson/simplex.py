"""The simplex is the set of all weights that are never negative and have a given total."""

import numpy as np
from numpy.typing import ArrayLike

from .checks import Floats, finite_vector, positive_number, real_array, weight_array


def optimality_gap(weights: ArrayLike, weight_gradient: ArrayLike) -> float:
    """x·g − k·min(g): the most that the loss could fall if it kept its present slopes.

    It is 0 exactly where no feasible direction descends. For a convex loss, the best loss is
    no further below the present one than this.
    """
    x, g = real_array(weights, "weights"), real_array(weight_gradient, "weight_gradient")
    if x.ndim != 1 or x.size == 0 or g.shape != x.shape:
        raise ValueError(
            "weights and weight_gradient must be flat lists with one entry for each weight, "
            f"but have shapes {x.shape} and {g.shape}."
        )
    if x.min() < 0 or not x.any():
        weight_array(x, "weights")  # raises the error that names the entry
    return float(x @ (g - g.min()))


def project(point: ArrayLike, total: float = 1.0) -> Floats:
    """The weights nearest to `point`: lower all entries by one amount, and cut off at 0."""
    z = finite_vector(point, "point")
    z = z - z.max()  # changes nothing on paper, and keeps a far point from swallowing the total
    excess = np.cumsum(np.sort(z)[::-1]) - positive_number(total, "total")
    return np.maximum(z - np.max(excess / np.arange(1, z.size + 1)), 0)
