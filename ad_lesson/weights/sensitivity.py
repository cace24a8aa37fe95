"""Measure how a gradient responds to small changes in the shares, and its rounding error."""

from typing import NamedTuple

import numpy as np

from ..checks import EPSILON, Floats
from .loss import Loss, Point, normalised
from .success import is_lost_in_rounding, lower_quartile

FINE = 1e-12  # the relative change in the shares by which to measure
COARSE = 1e-6  # the same, where rounding is too coarse for that to show
SHAKE = 1e-13  # and a change so small that it only stirs up the rounding errors
MARGIN = 10  # an effect is real if it is this many times its estimated error
MAJOR = 1e-3  # of the largest share: these shares set what counts as typical
OUTLIER = 100  # times the typical response: a share that causes more is given its own scale
HALVINGS = 30  # in looking for the first step of a rounded gradient


class Sensitivity(NamedTuple):
    point: Point
    change: Floats  # in each slope, for each unit of relative change in the shares
    rounding: Floats  # the error of each slope
    noise: float  # the error of the value

    def allowance(self, tolerance: float) -> Floats:
        return tolerance * self.change + self.rounding


def measure(loss: Loss, point: Point, coarsely: bool = False) -> Sensitivity:
    """Central differences: the first gives the sensitivity, and the second the rounding error."""
    size = FINE
    centre = point
    scale = point.shares
    patterns = loss.patterns[:2]
    if coarsely:  # this shows coarser rounding too, such as that of single precision
        size = COARSE
        least = natural_scales(loss, point) / len(point.shares)
        centre = loss.at(normalised(point.shares + 2 * size * least))  # makes room around a 0
        scale = np.maximum(point.shares, least)
        patterns = loss.patterns
    ahead = [loss.at(normalised(centre.shares + size * scale * p)) for p in patterns]
    behind = [loss.at(normalised(centre.shares - size * scale * p)) for p in patterns]
    forward = np.array([near.gradient for near in ahead]) - centre.gradient
    backward = np.array([near.gradient for near in behind]) - centre.gradient
    change = per_slope(point.shares, forward - backward) / (2 * size)
    rounding = 2 * per_slope(point.shares, forward + backward) + 2 * EPSILON * abs(point.gradient)
    noise = 4 * max(abs(a.value + b.value - 2 * centre.value) for a, b in zip(ahead, behind))
    return Sensitivity(point, change, rounding, noise if np.isfinite(noise) else 0.0)


def is_swamped(loss: Loss, point: Point, sensitivity: Sensitivity) -> bool:
    """Is the rounding error large, compared with how much the slopes vary further away?"""
    pattern = loss.patterns[0]
    scale = point.shares + natural_scales(loss, point) / len(point.shares)
    far = [loss.at(normalised(point.shares + scale * (1 + side))) for side in (pattern, -pattern)]
    changes = np.array([end.gradient - point.gradient for end in far])
    variation = per_slope(point.shares, changes)
    errors = sensitivity.rounding
    common = np.min(np.abs(changes).max(axis=0) - OUTLIER * MARGIN * errors)
    if variation.max() < MARGIN * EPSILON * common:
        return True  # what the slopes have in common has rounded away their differences
    is_corner = point.shares.max() == 1
    is_exact = point.value == 0 and not point.gradient.any()
    if point.shares @ sensitivity.change == 0 and not (is_corner or is_exact):
        errors = errors + _first_jump(loss, point, far[0])
    return is_lost_in_rounding(point.shares, point.slopes, errors, variation)


def error_along(loss: Loss, here: Point, there: Point) -> float:
    """How far `here` is from the minimum on the line through `there`, or 0 if the line is level.

    The rounding errors of a steep term point across its valley, so the slope along the valley is
    far more exact than the slope of any one share.
    """
    line = there.shares - here.shares
    first = here.slopes @ line
    last = there.slopes @ line
    nearby = [loss.at(here.shares * (1 + SHAKE * pattern)) for pattern in loss.patterns]
    spread = np.ptp([first] + [near.slopes @ line for near in nearby])
    rounding = spread + EPSILON * np.abs(here.gradient) @ np.abs(line)
    downhill = max(-first, min(first, last))  # a rise from both ends means two separate minima
    if downhill <= MARGIN * rounding:
        return 0
    return float(np.abs(line).max() * min(1, downhill / abs(last - first)))


def _first_jump(loss: Loss, point: Point, far: Point) -> float:
    """Very coarse rounding makes a gradient constant nearby. Find its first step by bisection."""
    near = point
    in_use = ~point.is_unused
    for _ in range(HALVINGS):
        middle = loss.at((near.shares + far.shares) / 2)
        is_same = np.ptp((middle.gradient - point.gradient)[in_use]) == 0
        near, far = (middle, far) if is_same else (near, middle)
    return np.ptp((far.gradient - point.gradient)[in_use])


def per_slope(shares: Floats, changes: Floats) -> Floats:
    """The size of some changes in the gradient, leaving out what all its entries have in common."""
    major = np.flatnonzero(shares > MAJOR * shares.max())
    steadiest = major[np.abs(changes).max(axis=0)[major].argmin()]
    sizes = np.abs(changes - changes[:, steadiest, None]).max(axis=0)
    # A few random changes can miss a slope by chance, so none counts as less than most do.
    return np.maximum(sizes, lower_quartile(sizes[major]))


def natural_scales(loss: Loss, point: Point) -> Floats:
    """How much of each share has an ordinary effect: 1, or about 1e-12 for a column times 1e12."""
    growth = COARSE * (2 + loss.patterns[0]) / len(point.shares)
    near = loss.at(normalised(point.shares + growth))
    responses = per_slope(point.shares, (near.gradient - point.gradient)[None])
    ratios = responses / lower_quartile(responses)
    return np.where((ratios > OUTLIER) & (ratios < np.inf), 1 / ratios, 1)
