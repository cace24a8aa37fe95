"""Five ways to step downhill and keep the weights summing to 1, and tests for overshooting.

Each way takes the weights x, the gradient g there and a learning rate, and returns the next
weights. Lesson 07 writes them out in its cells.
"""

import numpy as np

from ..checks import Floats
from ..simplex import project
from ..sphere import angle_gradient, to_angles, to_weights


def count_rises(losses: Floats) -> int:
    """How many steps raised the loss by more than rounding. A short enough step never does."""
    return int(np.count_nonzero(np.diff(losses) > 1e-12))


def overshoots(move: Floats, gradient_after: Floats) -> bool:
    """Whether a move passed the lowest point on its line, so that it ends going uphill.

    The loss alone cannot tell: a jump across a valley can land as low as it began, or lower.
    """
    return bool(move @ gradient_after > 1e-12)


def angle_step(x: Floats, g: Floats, rate: float) -> Floats:
    theta = to_angles(x)
    return to_weights(theta - rate * angle_gradient(theta, g))


def sphere_step(x: Floats, g: Floats, rate: float) -> Floats:
    y = np.sqrt(x) * (1 - 2 * rate * (g - x @ g))
    return y**2 / (y @ y)


def softmax_step(x: Floats, g: Floats, rate: float) -> Floats:
    return _rescaled(x, -rate * x * (g - x @ g))


def exponentiated_step(x: Floats, g: Floats, rate: float) -> Floats:
    return _rescaled(x, -rate * g)


def projected_step(x: Floats, g: Floats, rate: float) -> Floats:
    return project(x - rate * g)


def _rescaled(x: Floats, exponents: Floats) -> Floats:
    grown = x * np.exp(exponents - exponents.max())
    return grown / grown.sum()
