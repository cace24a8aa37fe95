"""A user's loss as the steps see it: on shares that sum to 1, and with checked gradients."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..checks import Floats, real_array
from ..simplex import optimality_gap


class Point(NamedTuple):
    shares: Floats
    value: float
    slopes: Floats  # the gradient less its weighted mean: negative where a share ought to grow
    gap: float  # NaN or infinite where the loss or its gradient is

    @property
    def is_usable(self) -> bool:
        return bool(np.isfinite(self.gap))


class Loss:
    def __init__(self, value_and_gradient: Callable[[Floats], Any], x0: Floats) -> None:
        self.value_and_gradient, self.total = value_and_gradient, float(x0.sum())
        self.start = self.at(x0 / self.total)
        if not np.isfinite(self.start.value):
            raise ValueError(
                f"The loss at x0 is {self.start.value}. Start where it is finite, such as at "
                "weights that are all positive, and check the data for NaN."
            )
        self.equal = self.at(np.full(len(x0), 1 / len(x0)))
        self.yardstick = (self.equal if np.isfinite(self.equal.value) else self.start).value

    def at(self, shares: Floats) -> Point:
        value, gradient = self.value_and_gradient(self.total * shares)
        value = real_array(value, "The result of fun")
        if value.size != 1:
            raise TypeError(f"fun must return one number, but returned shape {value.shape}.")
        slopes = self.total * real_array(gradient, "The result of jac")
        if slopes.shape != shares.shape:
            raise ValueError(
                f"jac must return one slope for each of the {len(shares)} weights, "
                f"but returned shape {slopes.shape}."
            )
        slopes -= shares @ slopes
        gap = optimality_gap(shares, slopes) if np.isfinite(value) else np.nan
        return Point(shares, value.item(), slopes, gap)

    def is_no_worse(self, new: Point, old: Point) -> bool:
        """Near the optimum, rounding hides the fall of the loss long before that of the gap."""
        slack = 1e-8 * abs(old.value) + 1e-13 * abs(self.yardstick)
        return new.is_usable and new.value <= old.value + slack

    def gap_beyond_rounding(self, point: Point) -> float:
        """The gap, less what changes anyway when the shares wobble in their last digits."""
        wobbles = np.random.default_rng(0).uniform(-1, 1, (4, len(point.shares)))

        def change(relative: Floats) -> Floats:
            shares = point.shares * (1 + relative)
            return np.abs(self.at(shares / shares.sum()).slopes - point.slopes)

        noise = 8 * np.max([change(2e-15 * wobble) for wobble in wobbles], axis=0)
        if not noise.max() < 1e-5 * change(wobbles[0] / 2).max():
            return point.gap  # that is no rounding: the loss has a kink here, or is random
        return max(-float(np.min(point.slopes + noise)), 0)
