"""Check an answer against the loss's own values.

A gap of 0 is also found at a maximum, at a saddle point, and wherever a wrong `jac` says so.
"""

from collections.abc import Iterator

import numpy as np

from ..checks import Floats
from .loss import Loss, Point
from .sensitivity import Sensitivity, natural_scales, normalised
from .success import TOLERANCE, lower_quartile


def lower_point(
    loss: Loss, here: Point, sensitivity: Sensitivity, flattest: Floats
) -> Point | None:
    """A point that is lower than the gradient predicts. A convex loss has none."""
    allowance = sensitivity.allowance(TOLERANCE)
    margin = loss.rounding(here) + 1e-15 * (here.shares @ sensitivity.change)
    for step in _steps_without_slope(here, allowance, flattest):
        shares = normalised(np.maximum(here.shares + step, 0))
        step, fall = shares - here.shares, here.value - loss.value(shares)
        predicted = float(-here.slopes @ step)
        if abs(fall) <= margin:  # a large constant can hide the fall, but not the slope
            there = loss.at(shares)
            if max(-predicted, 0) + there.slopes @ step < -10 * allowance @ np.abs(step):
                return there
        elif fall > margin + max(predicted, 0) and is_lower(loss, here, shares, fall):
            return loss.at(shares)
    if not here.gradient.any():  # perhaps a plateau, as where a large column saturates a sigmoid
        for corner in np.eye(min(len(here.shares), 10), len(here.shares)):
            if loss.value(corner) < here.value - margin:
                return loss.at(corner)
    return None


def is_lower(loss: Loss, here: Point, shares: Floats, fall: float) -> bool:
    """Is the fall in the loss, from here to these shares, more than its rounding error?"""
    halfway = (here.shares + shares) / 2  # a narrow well at the far end would look rough
    return fall > loss.rounding(here) and fall > _roughness(loss, here, halfway)


def _steps_without_slope(here: Point, allowance: Floats, flattest: Floats) -> Iterator[Floats]:
    """Both ways along the flattest direction, and towards unused shares that cost nothing."""
    n = len(here.shares)
    flattest = flattest / (np.abs(flattest).sum() or 1)
    corners = np.flatnonzero((here.shares < 1e-6 / n) & (here.slopes <= 10 * allowance))
    for length in 0.3, 1e-2, 1e-4:
        yield from (length * flattest, -length * flattest)
        yield from (length * (np.arange(n) == corner) for corner in corners[:10])


def contradicts_jac(loss: Loss, here: Point) -> bool:
    """Do the values differ from what jac predicts, by more than rounding or a kink can explain?"""
    if not (loss.has_jac and here.is_finite):
        return False
    # Let every share grow, in steps long enough to show through rounding and short enough to show
    # through curvature. Hold back large columns and, once, steep slopes: they would hide the rest.
    n, steepness = len(here.shares), np.abs(here.slopes)
    ordinary = max(lower_quartile(steepness[here.shares < 1e-6 / n]), here.shares @ steepness)
    scales, gentle = natural_scales(loss, here), np.fmin((ordinary or np.inf) / steepness, 1)
    for length, pattern in zip((1e-2, 1e-4 * gentle, 1e-5), loss.patterns):
        there = loss.at(normalised(here.shares + length * scales * (1 + pattern) / n))
        step = there.shares - here.shares
        first, last = here.slopes @ step, there.slopes @ step
        error = abs(there.value - here.value - (first + last) / 2)
        excess = error - abs(last - first) - 1e-6 * abs(first) - loss.rounding(here)
        if (
            there.value != here.value
            and excess > 0
            and excess > _roughness(loss, here, there.shares)
        ):
            return True
    return False


def _roughness(loss: Loss, here: Point, shares: Floats) -> float:
    """The rounding error of the values on the way, by high differences (as in Moré and Wild)."""
    values = [loss.value(on_the_way) for on_the_way in np.linspace(here.shares, shares, 9)]
    # Values that do not change at all may be rounded more coarsely, as in single precision.
    return np.abs(np.diff(values, 5)).max() if np.ptp(values) > 0 else 1e-6 * abs(here.value)
