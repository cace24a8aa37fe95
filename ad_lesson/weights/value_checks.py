"""Check an answer against the loss's own values.

A gap of 0 is also found at a maximum, at a saddle point, on a plateau, and wherever a wrong `jac`
says so.
"""

import numpy as np

from ..checks import Floats
from .loss import Loss, Point, normalised
from .sensitivity import FINE, MARGIN, measure, natural_scales
from .success import ROUNDING, TOLERANCE, Status

LOOKS = 0.3, 1e-2, 1e-4  # how far to look for a lower point
PROBES = 1e-2, 1e-4, 1e-5  # the steps over which to compare the values with jac
MOST_CORNERS = 10  # to look towards
SINGLE_PRECISION = 1e-6  # the relative error of a loss that works in float32
FAR = 0.9  # of the way to a corner, where the loss itself may not be defined


def lower_point(loss: Loss, here: Point, flattest: Floats) -> Point | None:
    """A point that is lower than the gradient predicts. A convex loss has none."""
    sensitivity = measure(loss, here)
    n = len(here.shares)
    allowance = MARGIN * sensitivity.allowance(TOLERANCE)
    margin = here.rounding + sensitivity.noise + ROUNDING * (here.shares @ sensitivity.change)
    # Look both ways along the flattest direction, and towards unused shares that cost nothing.
    flattest = flattest / (np.abs(flattest).sum() or 1)
    free = np.flatnonzero(here.is_unused & (here.slopes <= allowance))[:MOST_CORNERS]
    directions: list[Floats] = [flattest, -flattest, *(np.eye(1, n, corner)[0] for corner in free)]
    for look in (length * direction for length in LOOKS for direction in directions):
        there = loss.at(normalised(np.maximum(here.shares + look, 0)))
        step = there.shares - here.shares
        fall = here.value - there.value
        predicted = max(float(-here.slopes @ step), 0)
        if abs(fall) <= margin:  # a large constant can hide the fall, but not the slope
            if predicted + there.slopes @ step < -allowance @ np.abs(step):
                return there
        elif fall > margin + predicted and is_lower(loss, there, here):
            return there
    if here.gradient.any():
        return None
    # Perhaps this is a plateau, as where a large column saturates a sigmoid.
    return next((c for c in map(loss.at, _corners(here)) if c.value < here.value - margin), None)


def is_lower(loss: Loss, there: Point, here: Point) -> bool:
    """Is the loss lower there than here, by more than its rounding error?"""
    fall = here.value - there.value
    halfway = (here.shares + there.shares) / 2  # a narrow well at the far end would look rough
    is_clear = fall > here.rounding and fall > measure(loss, here).noise
    return is_clear and fall > _roughness(_path(loss, here, halfway))


def far_fault(loss: Loss, here: Point, is_flat: bool) -> Status | None:
    """Values nearby prove nothing on level ground, or beside a huge constant. So look far away."""
    corners = list(_corners(here)) if is_flat or loss.has_jac else []  # else nothing is in doubt
    ends = [loss.at(FAR * place + (1 - FAR) * here.shares) for place in corners]
    changes: list[float] = []  # towards each corner where the values or the slopes show any
    for end in ends:
        change = np.fmax(abs(end.value - here.value), abs(end.slopes @ (end.shares - here.shares)))
        if end.is_finite and change > FINE * np.abs(end.gradient).max():
            changes.append(float(change))
    if is_flat and not any(end.gradient.any() for end in ends):
        return Status.NO_SLOPE if changes else Status.CONSTANT
    if not changes:
        return None
    is_coarse = loss.has_jac and here.rounding > TOLERANCE * np.median(changes)
    if is_coarse and np.median(changes) < MARGIN * here.rounding:
        return Status.UNCHECKED_JAC
    if is_flat or is_coarse:
        noise = here.rounding + SINGLE_PRECISION * np.median(changes)
        # Leave out the start of each path, where a narrow well would look like a jump.
        if any(_unexplained(_path(loss, here, end.shares)[1:]) > noise for end in ends):
            return Status.WRONG_JAC if is_coarse else Status.NO_SLOPE
    return None


def _unexplained(path: list[Point]) -> float:
    """The change in the loss that the trapezium rule misses, beyond what bends could cause."""
    slopes = [point.slopes @ (path[1].shares - path[0].shares) for point in path]
    rise = path[-1].value - path[0].value
    bends = np.abs(np.diff(slopes, 2)).sum()
    return abs(rise - np.trapezoid(slopes)) - bends - SINGLE_PRECISION * abs(rise)


def contradicts_jac(loss: Loss, here: Point) -> bool:
    """Do the values differ from what jac predicts, by more than rounding or a kink can explain?"""
    if not (loss.has_jac and here.is_finite):
        return False
    # Let every share grow, in steps long enough to show through rounding and short enough to show
    # through curvature. Hold back large columns, which would hide the rest.
    scales = natural_scales(loss, here) / len(here.shares)
    for length, pattern in zip(PROBES, loss.patterns):
        there = loss.at(normalised(here.shares + length * scales * (1 + pattern)))
        step = there.shares - here.shares
        first = here.slopes @ step
        last = there.slopes @ step
        error = abs(there.value - here.value - (first + last) / 2)
        excess = error - abs(last - first) - SINGLE_PRECISION * abs(first) - here.rounding
        is_suspect = there.value != here.value and excess > 0
        if is_suspect and excess > _roughness(_path(loss, here, there.shares)):
            return True
    return False


def _corners(here: Point) -> Floats:
    return np.eye(min(len(here.shares), MOST_CORNERS), len(here.shares))


def _path(loss: Loss, here: Point, shares: Floats) -> list[Point]:
    return [loss.at(on_the_way) for on_the_way in np.linspace(here.shares, shares, 9)]


def _roughness(path: list[Point]) -> float:
    """The rounding error of the values on a path, by fifth differences (as in Moré and Wild)."""
    values = [point.value for point in path]
    if np.ptp(values) == 0:  # they may be rounded too coarsely to change at all
        return SINGLE_PRECISION * abs(values[0])
    return np.abs(np.diff(values, 5)).max()
