"""The search behind minimize_on_simplex: descend, test the answer, and go on if it fails."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .loss import Loss, Point, distance, fall, normalised
from .newton_steps import newton_steps
from .sensitivity import FINE, MARGIN, Sensitivity, error_along, is_swamped, measure, natural_scales
from .sphere_steps import sphere_steps
from .success import ROUNDING, TOLERANCE, Status, is_gap_closed
from .value_checks import contradicts_jac, far_fault, is_lower, lower_point

OFFSETS = [1e-2] + [1e-9] * 50  # how far from its starting point each descent begins
NEAR = 4 * OFFSETS[0]  # an answer this near to the start may owe its place to the offset
SMALL_NUDGE = 1e-3  # to detect a flat direction
LARGE_NUDGE = 0.1  # to explore one
QUICK_TOLERANCE = 1e-8  # where a descent stops, unless it explores a flat direction
ACCURACY = 1e-6  # shares that differ by less are the same answer
STEPS_TO_CONFIRM = 100  # for testing the last point of a run that was ended early


class Outcome(NamedTuple):
    status: Status
    point: Point


@dataclass
class Progress:
    """Counts and reports the steps. It ends a run as a callback does, by raising StopIteration."""

    latest: Point
    most_steps: int
    report: Callable[[Point], None] = lambda point: None
    steps: int = 0

    def record(self, point: Point) -> None:
        if self.steps == self.most_steps:
            raise StopIteration
        self.latest = point
        self.steps += 1
        self.report(point)


def search(loss: Loss, start: Point, progress: Progress) -> Outcome:
    """The minimum, or else the reason for failure and a point no higher than the start."""
    try:
        status, here = _find_minimum(loss, start, progress)
    except StopIteration:
        is_spent = progress.steps == progress.most_steps
        reason = Status.OUT_OF_STEPS if is_spent else Status.INTERRUPTED
        status = _status_if_minimum(loss, progress.latest) or reason
        here = progress.latest
    if contradicts_jac(loss, here):
        status = Status.WRONG_JAC
    is_worse = not (status.is_success or here.value <= start.value)
    return Outcome(status, start if is_worse or _is_as_good(start, here) else here)


def _find_minimum(loss: Loss, lowest: Point, progress: Progress) -> Outcome:
    """Descend to where the gap closes. If a lower point turns up, start again from that."""
    for offset in OFFSETS:
        start = _nudged(loss, lowest, offset, 2 + loss.patterns[3])
        status, here = _descend(loss, start, progress, QUICK_TOLERANCE)
        if not status.is_success:
            return Outcome(status, here)
        if is_lower(loss, lowest, here):
            continue  # the offset led into a higher valley
        flattest, is_flat = _remains_of_nudge(loss, here)
        if is_flat:
            status, here = _explore_valley(loss, here, progress)
        if lower := lower_point(loss, here, flattest):
            lowest = lower
        else:
            return Outcome(far_fault(loss, here, is_flat) or status, here)
    return Outcome(Status.STALLED, lowest)


def _descend(
    loss: Loss, here: Point, progress: Progress, tolerance: float = 0, newton_first: bool = False
) -> Outcome:
    """Cheap steps on the sphere first. Where they do not finish, take turns with Newton's."""
    if not here.is_finite:
        return Outcome(Status.NOT_FINITE, here)
    noise = measure(loss, here, coarsely=True).noise
    while True:
        before = here
        for steps in (newton_steps, sphere_steps) if newton_first else (sphere_steps, newton_steps):
            for point in steps(loss, here, noise):
                progress.record(point)
                # Where the fit is nearly exact, the last digits of the shares decide the loss.
                slack = tolerance if point.gap <= TOLERANCE * abs(point.value) else 0
                is_slow = distance(here, point) < max(slack, FINE) * point.shares.max()
                here = point
                if is_slow and (end := _judge(loss, measure(loss, here), slack)).status.is_success:
                    return end
            if (outcome := _judge(loss, measure(loss, here))).status.is_success:
                return outcome
        # The gap will not close to within rounding, so allow the tolerance once the steps stop.
        sensitivity = measure(loss, here, coarsely=True)
        outcome = _judge(loss, sensitivity, TOLERANCE)
        noise = sensitivity.noise
        has_stopped = distance(before, here) < TOLERANCE * here.shares.max()
        if outcome.status.is_success and has_stopped:
            return outcome
        doubt = MARGIN * sensitivity.rounding @ np.abs(here.shares - before.shares)
        has_improved = here.gap < before.gap / 2 or fall(before, here, noise) > doubt
        if not has_improved or contradicts_jac(loss, here):
            return outcome


def _judge(loss: Loss, sensitivity: Sensitivity, tolerance: float = 0) -> Outcome:
    """The tests of success.py. Squares only ever approach 0, so try exact zeros first."""
    here = sensitivity.point
    allowance = sensitivity.allowance(tolerance)
    vanishing = here.is_unused & (here.slopes > sensitivity.rounding)
    kept = np.where(vanishing, 0, here.shares)
    if is_gap_closed(kept, here.slopes, allowance):
        for point in loss.at(normalised(kept)), here:
            if point.is_finite and is_gap_closed(point.shares, point.slopes, allowance):
                is_rough = is_swamped(loss, point, sensitivity)
                return Outcome(Status.ROUGH if is_rough else Status.SOLVED, point)
    return Outcome(Status.STALLED, here)


def _status_if_minimum(loss: Loss, here: Point) -> Status | None:
    """A run that was ended early is solved all the same if a new search stays where it is."""
    with suppress(StopIteration):
        status, there = _find_minimum(loss, here, Progress(here, STEPS_TO_CONFIRM))
        if status.is_success and distance(here, there) <= TOLERANCE:
            return status
    return None


def _nudged(loss: Loss, point: Point, size: float, growth: Floats) -> Point:
    """Off the boundary, where a share could not move, and off any maximum or saddle point."""
    inside = normalised(growth * natural_scales(loss, point))
    for part in size, size**3, size**6, size**12:  # less, if the loss is not finite there
        if (near := loss.at((1 - part) * point.shares + part * inside)).is_finite:
            return near
    return point


def _remains_of_nudge(loss: Loss, here: Point) -> tuple[Floats, bool]:
    """What the steps leave of a nudge, which is the flattest direction, and whether it is much."""
    sensitivity = measure(loss, here)
    is_tied = ~here.is_unused | (here.slopes <= sensitivity.allowance(TOLERANCE))
    start = there = _nudged(loss, here, SMALL_NUDGE, is_tied * (1 + loss.patterns[1]))
    near_enough = SMALL_NUDGE * distance(here, start) + ROUNDING
    for there in sphere_steps(loss, start, sensitivity.noise):
        if distance(here, there) <= near_enough:
            break
    return there.shares - here.shares, distance(here, there) > near_enough


def _explore_valley(loss: Loss, here: Point, progress: Progress) -> Outcome:
    """Descend from two places. The line between the two ends must be level, or lowest here."""
    start = _nudged(loss, here, LARGE_NUDGE, 1 + loss.patterns[2])
    status = Status.SOLVED
    there = _descend(loss, start, progress).point
    if error_along(loss, here, there) > ACCURACY:
        # A flat direction hardly shows in the gap, so take Newton's steps though that is closed.
        there = _descend(loss, there, progress, newton_first=True).point
        status, here = _descend(loss, here, progress, newton_first=True)
    if not status.is_success or distance(here, there) <= ACCURACY:
        return Outcome(status, here)
    if error_along(loss, here, there) > ACCURACY:
        return Outcome(Status.ILL_CONDITIONED, here)
    is_level = abs(here.value - there.value) <= here.rounding + measure(loss, here).noise
    return Outcome(Status.LEVEL if is_level else Status.SOLVED, here)


def _is_as_good(start: Point, here: Point) -> bool:
    """Where many answers are equally good and the start is one of them, it is the one to keep."""
    is_near = np.abs(here.shares - start.shares).sum() < NEAR
    return bool(is_near and start.value <= here.value + here.rounding and start.gap <= here.gap)
