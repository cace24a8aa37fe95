"""A slope by finite differences, at the best step, with its error: lesson 03."""

from typing import NamedTuple

import numpy as np

from ..checks import EPSILON, Floats
from .dispatch import Function


class Estimate(NamedTuple):
    slope: float
    error: float
    steepest: float  # of the secants, at the chosen step or a longer one
    rise: float  # the same, but on the gentler side: a scale for the slope even at a minimum
    longer: Floats  # the slopes at the longer steps
    grain: float  # the jumps in which f moves, if it has few digits


def estimate(f: Function, point: Floats, direction: Floats, grain: float) -> Estimate:
    """The slope of f in this direction.

    Start with a tiny step. Take a longer one while that is more precise and tells the same story:
    that finds the bottom of lesson 03's V.
    """
    sizes = abs(point[(direction != 0) & (point != 0) & np.isfinite(point)])
    smallest = max(np.median(sizes) if sizes.size else 1, 1e-20)
    steps = 10 ** np.arange(np.log10(min(smallest, 1)) - 9, np.log10(sizes.max(initial=1)))
    steps = steps[steps > 100 * EPSILON * sizes.max(initial=0)]

    def height(h: float) -> float:
        try:
            return float(f(point + h * direction))
        except (ValueError, ArithmeticError, RuntimeError, AssertionError):
            return np.nan  # a long step may leave the function's domain, or defeat its solver

    with np.errstate(all="ignore"):
        here = height(0)
        ahead, behind = (np.array([height(h) for h in side * steps]) for side in (1, -1))
        slopes = (ahead - behind) / (2 * steps)
        changes = np.minimum(abs(ahead - here), abs(behind - here))
        # A function with few digits stays put under tiny steps, then jumps both ways by its grain.
        jumps = changes[steps < 1e-2 * smallest]
        if jumps.any() and not jumps[0]:
            grain = max(grain, jumps[jumps > 0][0])
        rounding = grain + EPSILON * (8 * abs(ahead) + abs(slopes) * sizes.max(initial=0))
        errors = np.abs(np.diff(slopes)) + (rounding / steps)[:-1]
        errors[1:] = np.maximum(errors[1:], np.abs(np.diff(slopes))[:-1] / 10)
        secants = np.abs(ahead - here) / steps
    best = 0
    for i in range(1, len(errors)):
        if errors[i] < errors[best] and abs(slopes[i] - slopes[best]) <= 10 * errors[best]:
            best = i
    steepest = np.nanmax(secants[best:], initial=0)
    rise = np.nanmax((changes / steps)[best:], initial=0)
    return Estimate(slopes[best], errors[best], steepest, rise, slopes[best + 1 :], grain)
