"""Minimise a smooth loss over weights with a fixed total, and prove it by the gap: lesson 07."""

from collections.abc import Callable, Iterator
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..autodiff import value_and_gradient
from ..checks import Floats, finite_vector, weight_array
from .loss import Loss, Point
from .newton_steps import MOST_SHARES, newton_steps
from .result import SOLVED, SimplexResult, labels_of, promised_gap
from .sphere_steps import sphere_steps

STALLED = (
    "Not solved: no step lowers the loss, though the gap is {gap:.3g}. Check that the loss is "
    "smooth (no abs or max) and finite nearby, and that jac is its gradient."
)
OUT_OF_STEPS = (
    "Not solved: the gap is still {gap:.3g} after maxiter={steps} steps. "
    "Raise maxiter, or start again from this result's .x."
)


def minimize_on_simplex(
    fun: Callable[[Floats], Any],
    x0: ArrayLike,
    *,
    jac: Callable[[Floats], ArrayLike] | None = None,
    maxiter: int = 20_000,
    callback: Callable[[SimplexResult], object] | None = None,
) -> SimplexResult:
    """The weights x ≥ 0, with the same total as x0, that make `fun(x)` smallest.

    `jac(x)` is the gradient; without it, reverse mode finds one. `callback` is given the result
    so far after every step, and may raise StopIteration to end the run.
    """
    weights = weight_array(finite_vector(x0, "x0"), "x0")
    if not isinstance(maxiter, Integral) or maxiter < 0:
        raise ValueError(f"maxiter must be a whole number, 0 or more, but is {maxiter!r}.")
    if not callable(fun) or not (jac is None or callable(jac)):
        raise TypeError("fun and jac must be functions of the weights: pass fun, not fun(x0).")
    both = value_and_gradient(fun) if jac is None else lambda x: (fun(x.copy()), jac(x))
    # Trial steps may land where the loss is infinite. They are turned down, so no warning is due.
    with np.errstate(all="ignore"):
        return Search(Loss(both, weights), labels_of(x0)).run(maxiter, callback)


class Search:
    def __init__(self, loss: Loss, labels: list[str] | None) -> None:
        self.loss, self.labels, self.steps = loss, labels, 0
        self.start = self.here = loss.start

    def run(
        self, maxiter: int, callback: Callable[[SimplexResult], object] | None
    ) -> SimplexResult:
        failure = STALLED
        if not self.is_on_target(self.start):
            for point in islice(self.points(), maxiter):
                self.here, self.steps = point, self.steps + 1
                try:
                    if callback is not None:
                        callback(self.result(False, "Running."))
                except StopIteration:
                    failure = "Not solved: the callback ended the run, with a gap of {gap:.3g}."
                    break
                if self.is_on_target(self.here):
                    break
        if self.steps == maxiter:
            failure = OUT_OF_STEPS
        for point in self.finalists():
            if self.is_solved(point):
                self.here = point
                return self.result(True, SOLVED)
        self.here = min(self.here, self.start, key=lambda point: point.value)
        if not self.here.is_usable:
            failure = "Not solved: the gradient is NaN or infinite at and near x0. Check jac."
        return self.result(False, failure.format(gap=self.here.gap, steps=self.steps))

    def points(self) -> Iterator[Point]:
        """Cheap steps first. Where they do not finish the job, take turns with Newton's."""
        n = len(self.start.shares)
        for nudge in 1e-2, 1e-6, 1e-12, 0:  # off the boundary, where nothing could move
            here = self.loss.at((1 - nudge) * self.start.shares + nudge / n)
            if here.is_usable:
                break
        while n > 1:
            before = here
            for method, limit in (sphere_steps, 100 + min(n, MOST_SHARES)), (newton_steps, 8):
                for here in islice(method(self.loss, here), limit):  # noqa: B020
                    yield here
                if here.is_usable and self.loss.gap_beyond_rounding(here) <= self.target(here):
                    return
            fell = here.value < before.value - 1e-14 * abs(before.value)
            if not (fell or here.gap < before.gap / 2):
                return

    def target(self, point: Point) -> float:
        """Aim below the promise, and do not let a constant added to the loss loosen the aim."""
        fall = max(self.loss.yardstick, self.start.value) - point.value
        return max(min(promised_gap(point.value, self.loss.yardstick) / 10, 1e-7 * fall), 0)

    def is_on_target(self, point: Point) -> bool:
        return point.gap <= self.target(point)

    def is_solved(self, point: Point) -> bool:
        promise = promised_gap(point.value, self.loss.yardstick)
        return point.is_usable and (
            point.gap <= promise or self.loss.gap_beyond_rounding(point) <= promise
        )

    def finalists(self) -> Iterator[Point]:
        """The last point, and tidier ones that are as good: squares only ever approach 0."""
        here = self.here
        if self.loss.equal.value <= here.value:
            yield self.loss.equal
        vanishing = here.slopes > 10 * here.gap + here.shares * np.ptp(here.slopes)
        shares = np.where(vanishing & (here.shares < 1e-6), 0, here.shares)
        if shares.any():
            tidy = self.loss.at(shares / shares.sum())
            if self.loss.is_no_worse(tidy, here):
                yield tidy
        yield here

    def result(self, success: bool, message: str) -> SimplexResult:
        weights = self.loss.total * self.here.shares
        return SimplexResult(
            weights, self.here.value, self.here.gap, success, message, self.steps, self.labels
        )
