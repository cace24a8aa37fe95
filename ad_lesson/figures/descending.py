"""A run of gradient descent for a figure to replay, and tests for steps that are too long."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..autodiff import value_and_gradient
from ..autodiff.dispatch import Value
from ..checks import Floats

CEILING = 100  # a run whose loss passes this has blown up
RECENT = 10  # steps; a caption says how the run stands now, and not how it began
VISIBLE = 0.01  # the share by which a loss must change for its curve to show it


def descend(
    loss: Callable[[Value], Value], start: ArrayLike, rate: float, steps: int
) -> tuple[Floats, Floats]:
    """The parameters and the loss at each step. A run that blows up ends there."""
    both = value_and_gradient(loss)
    path = [np.array(start, dtype=float)]
    losses = []
    while True:
        value, slopes = both(path[-1])
        losses.append(value)
        if len(path) > steps or not value < CEILING:
            return np.array(path), np.array(losses)
        path.append(path[-1] - rate * slopes)


def recent_rises(losses: Floats) -> int:
    """How many of the last steps raised the loss visibly. A short enough step never does."""
    losses = losses[-RECENT - 1 :]
    return int(np.count_nonzero(np.diff(losses) > VISIBLE * losses[:-1]))


def overshoots(move: Floats, gradient_after: Floats) -> bool:
    """Whether a move passed the lowest point on its line, so that it ends going uphill.

    The loss alone cannot tell: a jump across a valley can land as low as it began, or lower.
    """
    return bool(move @ gradient_after > 1e-12)
