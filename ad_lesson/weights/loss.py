"""A user's loss as the solver sees it: on shares that sum to 1, and with checked results."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..autodiff import value_and_gradient
from ..checks import Floats, real_array
from .success import ROUNDING

Function = Callable[[Floats], ArrayLike]

UNUSED = 1e-6  # of an equal share: less is as good as 0
MOST_HALVINGS = 50  # after that, a step is lost in rounding


class Point(NamedTuple):
    shares: Floats
    value: float
    gradient: Floats  # with respect to the shares
    slopes: Floats  # the gradient less its weighted mean: negative where a share ought to grow
    gap: float  # NaN or infinite where the loss or its gradient is

    @property
    def is_finite(self) -> bool:
        return self.gap < np.inf

    @property
    def rounding(self) -> float:
        """Two values that differ by less than this cannot be told apart."""
        return 2 * ROUNDING * abs(self.value)

    @property
    def is_unused(self) -> NDArray[np.bool_]:
        return self.shares < UNUSED / len(self.shares)


class Loss:
    def __init__(self, fun: Function, jac: Function | None, x0: Floats) -> None:
        self.total = float(x0.sum())
        self.has_jac = jac is not None
        self.both = value_and_gradient(fun) if jac is None else lambda x: (fun(x.copy()), jac(x))
        # Directions in which to probe. They are the same in every run, and so are the results.
        self.patterns = np.random.default_rng(0).uniform(-1, 1, (4, len(x0)))

    def at(self, shares: Floats) -> Point:
        result, gradient = self.both(self.total * shares)
        values = real_array(result, "The result of fun")
        if values.size != 1:
            raise TypeError(f"fun must return one number, but returned shape {values.shape}.")
        gradient = self.total * real_array(gradient, "The result of jac")
        if gradient.shape != shares.shape:
            raise ValueError(
                f"jac must return one slope for each of the {len(shares)} weights, "
                f"but returned shape {gradient.shape}."
            )
        slopes = gradient - gradient[shares.argmax()]  # exact, however much they have in common
        slopes -= shares @ slopes
        gap = abs(float(slopes.min())) if np.isfinite(values) else np.nan
        return Point(shares, values.item(), gradient, slopes, gap)


def fall(old: Point, new: Point, noise: float) -> float:
    """Where rounding or other noise hides the change in the loss, the trapezium rule shows it."""
    if abs(old.value - new.value) <= old.rounding + noise:
        return float((old.slopes + new.slopes) @ (old.shares - new.shares)) / 2
    return old.value - new.value


def first_lower(
    loss: Loss, here: Point, step: Floats, shares_after: Callable[[Floats], Floats], noise: float
) -> Point | None:
    """Halve a step until it lowers the loss."""
    for halvings in range(MOST_HALVINGS if np.isfinite(step).all() else 0):
        there = loss.at(shares_after(step / 2**halvings))
        if there.is_finite and fall(here, there, noise) > 0:
            return there
    return None


def distance(one: Point, other: Point) -> float:
    return float(np.abs(one.shares - other.shares).max())


def normalised(shares: Floats) -> Floats:
    return shares / shares.sum()
