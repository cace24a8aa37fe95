"""A user's loss as the solver sees it: on shares that sum to 1, and with checked results."""

from collections.abc import Callable
from math import isfinite, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..autodiff import value_and_gradient
from ..checks import EPSILON, Floats, real_array

Function = Callable[[Floats], ArrayLike]


class Point(NamedTuple):
    shares: Floats
    value: float
    gradient: Floats  # with respect to the shares
    slopes: Floats  # the gradient less its weighted mean: negative where a share ought to grow
    gap: float  # NaN or infinite where the loss or its gradient is

    @property
    def is_finite(self) -> bool:
        return isfinite(self.gap)


class Loss:
    def __init__(self, fun: Function, jac: Function | None, x0: Floats) -> None:
        self.fun, self.total, self.has_jac = fun, float(x0.sum()), jac is not None
        self.both = value_and_gradient(fun) if jac is None else lambda x: (fun(x.copy()), jac(x))
        self.noise = 0.0  # the rounding error of a value, when it was last measured
        # Directions in which to probe. They are the same in every run, and so are the results.
        self.patterns = np.random.default_rng(0).uniform(-1, 1, (4, len(x0)))

    def value(self, shares: Floats) -> float:
        return _one_number(self.fun(self.total * shares))

    def at(self, shares: Floats) -> Point:
        result, gradient = self.both(self.total * shares)
        value = _one_number(result)
        gradient = self.total * real_array(gradient, "The result of jac")
        if gradient.shape != shares.shape:
            raise ValueError(
                f"jac must return one slope for each of the {len(shares)} weights, "
                f"but returned shape {gradient.shape}."
            )
        slopes = gradient - gradient[shares.argmax()]  # exact, however much they have in common
        slopes -= shares @ slopes
        gap = abs(float(slopes.min())) if isfinite(value) else nan
        return Point(shares, value, gradient, slopes, gap)

    def rounding(self, point: Point) -> float:
        """Values that differ by less than this cannot be told apart."""
        return 8 * EPSILON * abs(point.value) + self.noise

    def fall(self, old: Point, new: Point) -> float:
        """Where rounding hides the change in the loss, the trapezium rule still shows it."""
        if abs(old.value - new.value) <= self.rounding(old):
            return float((old.slopes + new.slopes) @ (old.shares - new.shares)) / 2
        return old.value - new.value


def _one_number(result: ArrayLike) -> float:
    if isinstance(result, float):
        return float(result)
    value = real_array(result, "The result of fun")
    if value.size != 1:
        raise TypeError(f"fun must return one number, but returned shape {value.shape}.")
    return value.item()
