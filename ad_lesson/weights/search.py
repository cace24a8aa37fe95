"""The search behind minimize_on_simplex: descend, test the answer, and go on if it fails."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from ..checks import Floats
from .loss import Loss, Point
from .newton_steps import NewtonSteps
from .sensitivity import Sensitivity, error_along, is_swamped, measure, natural_scales, normalised
from .sphere_steps import SphereSteps
from .success import SOLVED, TOLERANCE
from .value_checks import contradicts_jac, is_lower, lower_point

STALLED = (
    "Not solved: no step lowers the loss, though the gap is {gap:.3g}. Check that the loss is "
    "smooth (no abs or max) and finite nearby, and that rounding errors do not swamp it."
)
ROUNDING = (
    "Not solved: the gradient is too rough to show where the minimum is. Either rounding errors "
    "swamp it (subtract any large common part from the data), or the loss is not smooth."
)
ILL_CONDITIONED = (
    "Not solved: some combination of the weights changes the loss so little, beside the others, "
    "that rounding errors hide its best value. Reduce any huge penalty, or drop a near duplicate."
)
WRONG_JAC = (
    "Not solved: the loss does not change as jac predicts, so jac is probably not its gradient. "
    "Check jac, or leave it out to use automatic differentiation."
)
NOT_FINITE = "Not solved: the gradient is NaN or infinite at and near x0. Check jac."
OFFSETS = [1e-2] + [1e-9] * 50  # how far from its starting point each descent begins
NEAR = 4 * OFFSETS[0]
QUICK_TOLERANCE = 1e-8  # where a descent stops, unless the loss turns out to have a flat direction
Method = SphereSteps | NewtonSteps


class Search:
    def __init__(self, loss: Loss, start: Point) -> None:
        self.loss, self.start, self.here = loss, start, start
        self.lowest = start  # the value to beat
        self.verdict, self.tolerance = STALLED, QUICK_TOLERANCE
        self.sensitivity: Sensitivity | None = None
        self.method: Method = NewtonSteps(loss)  # the last to take a step
        self.flattest = np.zeros_like(start.shares)  # what the steps left of the last nudge

    def steps(self) -> Iterator[None]:
        """Move `here`, and pause after each step. At the end, `verdict` is the message."""
        for offset in OFFSETS:
            self.here = self.nudged(self.lowest, offset, 2 + self.loss.patterns[-1])
            yield from self.descend()
            if self.verdict == SOLVED and (elsewhere := self.fails_to_return()):
                yield from self.explore_valley(elsewhere)
            is_stationary = self.verdict in (SOLVED, ILL_CONDITIONED)
            if not is_stationary or contradicts_jac(self.loss, self.here):
                break
            rise = self.here.value - self.lowest.value
            if is_lower(self.loss, self.here, self.lowest.shares, rise):
                if offset == OFFSETS[0]:
                    continue  # the offset may have led into another valley
                break
            if lower := self.lower_point():
                self.lowest = lower
            else:
                return self.prefer_start()
        self.give_up(STALLED if self.verdict == SOLVED else self.verdict)

    def stop(self, reason: str) -> None:
        """End the search early. It may be solved all the same."""
        is_minimum = self.test_strictly() and not (self.fails_to_return() or self.lower_point())
        if not is_minimum or contradicts_jac(self.loss, self.here):
            self.give_up(reason)

    def give_up(self, reason: str) -> None:
        self.verdict = WRONG_JAC if contradicts_jac(self.loss, self.here) else reason
        self.here = min(self.here, self.lowest, key=lambda point: point.value)

    def nudged(self, point: Point, size: float, growth: Floats) -> Point:
        """Off the boundary, where a share could not move, and off any maximum or saddle point."""
        inside = normalised(growth * natural_scales(self.loss, point))
        for part in size, size**3, size**6, size**12:
            if (near := self.loss.at((1 - part) * point.shares + part * inside)).is_finite:
                return near
        return point

    def descend(self, first: Method | None = None) -> Iterator[None]:
        """Cheap steps first. Where they do not finish the job, take turns with Newton's."""
        self.verdict = NOT_FINITE
        while (before := self.here).is_finite:
            for method in first or SphereSteps(self.loss, before), NewtonSteps(self.loss):
                for point in islice(method.steps(self.here), method.turn):
                    step, self.here, self.method = point.shares - self.here.shares, point, method
                    yield
                    is_short = step @ step < 1e-14 * (point.shares @ point.shares)
                    if (is_short or isinstance(method, NewtonSteps)) and self.test_strictly():
                        return
                if self.test_strictly():
                    return
            if not self.is_worth_continuing(before):
                return
            first = None

    def fails_to_return(self) -> Point | None:
        """Where the steps lead after a nudge, unless it is back here: a flat direction keeps it."""
        assert self.sensitivity is not None
        here, level = self.here, self.sensitivity.allowance(TOLERANCE)
        is_tied = (here.shares > 1e-9) | (here.slopes <= level)
        start = self.nudged(here, 1e-3, is_tied * (1 + self.loss.patterns[1]))
        near_enough = 1e-3 * np.abs(start.shares - here.shares).max() + 1e-15
        for point in chain([start], islice(self.method.steps(start), 100)):
            self.flattest = point.shares - here.shares
            if np.abs(self.flattest).max() <= near_enough:
                return None
            if point.gap < 1e-6 * start.gap:
                break
        return point

    def explore_valley(self, elsewhere: Point) -> Iterator[None]:
        """Descend as far as rounding allows. Then the valley must be level, or lowest here."""
        self.tolerance = 0
        if not self.test_strictly():
            yield from self.descend(self.method)
        if self.verdict != SOLVED or error_along(self.loss, self.here, elsewhere) == 0:
            return
        newton, ends = NewtonSteps(self.loss), []
        for start in self.nudged(self.here, 0.1, 1 + self.loss.patterns[2]), self.here:
            # The gap may be closed already, so take Newton's steps without testing it.
            for point in chain([start], islice(newton.steps(start), newton.turn)):
                self.here = point
                yield
            yield from self.descend(newton)
            ends.append(self.here)
        if self.verdict == SOLVED and error_along(self.loss, self.here, ends[0]) > 1e-6:
            self.verdict = ILL_CONDITIONED

    def is_worth_continuing(self, before: Point) -> bool:
        """Apply the test at its full tolerance, and see whether the last round made progress."""
        # Longer differences show coarser rounding too, such as that of single precision.
        least = natural_scales(self.loss, self.here) / len(self.here.shares)
        self.sensitivity = measure(self.loss, self.here, 1e-6, samples=4, least=least)
        distance = np.abs(self.here.shares - before.shares)
        if self.test(self.sensitivity, TOLERANCE) and distance.max() < 1e-8 * before.shares.max():
            return False
        fell = self.loss.fall(before, self.here) > 10 * self.sensitivity.rounding @ distance
        improved = bool(fell) or self.here.gap < before.gap / 2
        return improved and not contradicts_jac(self.loss, self.here)

    def test_strictly(self) -> bool:
        """For stopping while the steps still make progress."""
        if self.sensitivity is None or not self.sensitivity.holds_at(self.here):
            self.sensitivity = measure(self.loss, self.here, 1e-12, samples=2)
        # Where the fit is nearly exact, the last digits of the weights are the first of the loss.
        is_small = self.here.gap <= TOLERANCE * abs(self.here.value)
        return self.test(self.sensitivity, self.tolerance if is_small else 0)

    def test(self, sensitivity: Sensitivity, tolerance: float) -> bool:
        """The test of success.py. Squares only ever approach 0, so try exact zeros first."""
        here, self.verdict = self.here, STALLED
        uphill = here.slopes > sensitivity.allowance(self.tolerance)
        vanishing = uphill & (here.shares < 1e-6 / len(uphill))
        kept = np.where(vanishing, 0, here.shares)
        if not sensitivity.closes_gap(here._replace(shares=kept), tolerance):
            return False
        for point in [self.loss.at(normalised(kept)), here] if vanishing.any() else [here]:
            if sensitivity.closes_gap(point, tolerance):
                self.here = point
                self.verdict = ROUNDING if is_swamped(self.loss, point, sensitivity) else SOLVED
                break
        return self.verdict == SOLVED

    def lower_point(self) -> Point | None:
        assert self.sensitivity is not None
        # What descent leaves of the offset, or of a nudge, lies along the flattest direction.
        left = self.here.shares - self.lowest.shares
        flattest = left if 0 < np.abs(left).sum() < NEAR else self.flattest
        return lower_point(self.loss, self.here, self.sensitivity, flattest)

    def prefer_start(self) -> None:
        """Where many answers are equally good and the start is one of them, keep it."""
        start, here = self.start, self.here
        is_as_good = start.value <= here.value + self.loss.rounding(here) and start.gap <= here.gap
        is_near = np.abs(here.shares - start.shares).sum() < NEAR
        if self.lowest is start and is_near and is_as_good:
            self.here = start
