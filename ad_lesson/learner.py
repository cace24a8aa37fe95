"""Gradient descent on the angles of a sphere: lesson 06."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from .checks import Floats, finite_vector, positive_number
from .simplex import optimality_gap
from .sphere import angle_gradient, to_angles, to_weights


class SphereLearner:
    """n weights that start equal, are never negative, and sum to `total` after every step.

    The steps can come to rest short of the best weights (lesson 07), which `gap` reveals.
    """

    def __init__(self, n: int, total: float = 1.0, learning_rate: float = 0.1) -> None:
        if not isinstance(n, Integral) or n < 1:
            raise ValueError(f"n counts the weights: it must be a whole number ≥ 1, but is {n!r}.")
        self.total: float = positive_number(total, "total")
        self.learning_rate: float = positive_number(learning_rate, "learning_rate")
        self.angles: Floats = to_angles(np.ones(n))

    @property
    def weights(self) -> Floats:
        return to_weights(self.angles, self.total)

    def step(self, weight_gradient: ArrayLike) -> Floats:
        """Take one step downhill, given ∂E/∂x at the present weights. Returns the new weights."""
        slopes = angle_gradient(self.angles, self._checked(weight_gradient), self.total)
        self.angles = self.angles - self.learning_rate * slopes
        return self.weights

    def gap(self, weight_gradient: ArrayLike) -> float:
        """The optimality gap, given ∂E/∂x at the present weights: 0 at the best weights."""
        return optimality_gap(self.weights, self._checked(weight_gradient))

    def _checked(self, weight_gradient: ArrayLike) -> Floats:
        g = finite_vector(weight_gradient, "weight_gradient")
        if len(g) != len(self.angles) + 1:
            raise ValueError(
                f"Mismatched lengths: there are {len(self.angles) + 1} weights, but "
                f"weight_gradient has {len(g)} entries. Pass one entry per weight."
            )
        return g
