"""The search behind minimize_on_simplex: descend, test the answer, and go on if it fails."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from .loss import Loss, Point
from .newton_steps import MOST_SHARES, newton_steps
from .sensitivity import Sensitivity, is_swamped, measure, natural_scales, normalised
from .sphere_steps import sphere_steps
from .success import EPSILON, SOLVED, TOLERANCE
from .value_checks import contradicts_jac, is_lower, lower_point

STALLED = (
    "Not solved: no step lowers the loss, though the gap is {gap:.3g}. Check that the loss is "
    "smooth (no abs or max) and finite nearby, and that rounding errors do not swamp it."
)
ROUNDING = (
    "Not solved: the gradient is too rough to show where the minimum is. Either rounding errors "
    "swamp it (subtract any large common part from the data), or the loss is not smooth."
)
WRONG_JAC = (
    "Not solved: the loss does not change as jac predicts, so jac is probably not its gradient. "
    "Check jac, or leave it out to use automatic differentiation."
)
NOT_FINITE = "Not solved: the gradient is NaN or infinite at and near x0. Check jac."
OFFSETS = [1e-2] + [1e-9] * 50  # how far from its starting point each descent begins


class Search:
    def __init__(self, loss: Loss, start: Point) -> None:
        self.loss, self.start = loss, start
        self.here = start
        self.lowest = start  # the value to beat
        self.verdict = STALLED
        self.last_long_step = start.shares * loss.patterns[0]
        self.sensitivity: Sensitivity | None = None
        # The gap can close while a very flat direction is still unexplored. So go far below the
        # tolerance, and furthest for few weights, where the last digits cost only a few steps.
        n = len(start.shares)
        self.strict_tolerance = 0 if n <= 20 else min(EPSILON * n**2, TOLERANCE / 10)

    def steps(self) -> Iterator[None]:
        """Move `here`, and pause after each step. At the end, `verdict` is the message."""
        for offset in OFFSETS:
            self.here = self.just_inside(self.lowest, offset)
            yield from self.descend()
            if self.verdict != SOLVED or contradicts_jac(self.loss, self.here):
                break
            rise = self.here.value - self.lowest.value
            if is_lower(self.loss, self.here, self.lowest.shares, rise):
                if offset == OFFSETS[0]:
                    continue  # the offset may have led into another valley
                break
            if (lower := self.lower_point()) is None:
                self.prefer_start()
                return
            self.lowest = lower
        self.give_up(STALLED if self.verdict == SOLVED else self.verdict)

    def stop(self, reason: str) -> None:
        """End the search early. It may be solved all the same."""
        if not self.test_strictly() or contradicts_jac(self.loss, self.here) or self.lower_point():
            self.give_up(reason)

    def give_up(self, reason: str) -> None:
        self.verdict = WRONG_JAC if contradicts_jac(self.loss, self.here) else reason
        self.here = min(self.here, self.lowest, key=lambda point: point.value)

    def just_inside(self, point: Point, offset: float) -> Point:
        """Off the boundary, where a share could not move, and off any maximum or saddle point."""
        inside = normalised((2 + self.loss.patterns[-1]) * natural_scales(self.loss, point))
        for size in offset, offset**3, offset**6, offset**12:
            near = self.loss.at((1 - size) * point.shares + size * inside)
            if near.is_finite:
                return near
        return point

    def descend(self) -> Iterator[None]:
        """Cheap steps first. Where they do not finish the job, take turns with Newton's."""
        self.verdict, n = NOT_FINITE, len(self.here.shares)
        while self.here.is_finite:
            before = self.here
            for method, limit in (sphere_steps, 100 + min(n, MOST_SHARES)), (newton_steps, 8):
                short_steps = 0
                for point in islice(method(self.loss, self.here), limit):
                    step, self.here = point.shares - self.here.shares, point
                    yield
                    length = (step @ step / (point.shares @ point.shares)) ** 0.5
                    short_steps = short_steps + 1 if length < 1e-6 else 0
                    if length > 1e-5:
                        self.last_long_step = step
                    if (short_steps >= 2 or method is newton_steps) and self.test_strictly():
                        return
                if self.test_strictly():
                    return
            if not self.is_worth_continuing(before):
                return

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
        here, tolerance = self.here, self.strict_tolerance
        if self.sensitivity is None or not self.sensitivity.holds_at(here):
            self.sensitivity = measure(self.loss, here, max(tolerance, 1e-12), samples=2)
        # A gap that is not small beside the loss betrays a flat direction, so allow only rounding.
        is_small = here.gap <= TOLERANCE * abs(here.value)
        return self.test(self.sensitivity, tolerance if is_small else 0)

    def test(self, sensitivity: Sensitivity, tolerance: float) -> bool:
        """The test of success.py. Squares only ever approach 0, so try exact zeros first."""
        here, self.verdict = self.here, STALLED
        uphill = here.slopes > sensitivity.allowance(self.strict_tolerance)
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
        # What descent leaves of a small offset lies along the flattest direction, as do late steps.
        left = self.here.shares - self.lowest.shares
        flattest = left if left.any() and self.is_near(self.lowest) else self.last_long_step
        return lower_point(self.loss, self.here, self.sensitivity, flattest)

    def prefer_start(self) -> None:
        """Where many answers are equally good and the start is one of them, keep it."""
        start, here = self.start, self.here
        is_as_good = self.loss.is_no_worse(start, here) and start.gap <= here.gap
        if self.lowest is start and self.is_near(start) and is_as_good:
            self.here = start

    def is_near(self, point: Point) -> bool:
        return bool(np.abs(self.here.shares - point.shares).sum() < 4 * OFFSETS[0])
