"""Measure how a gradient responds to small changes in the shares, and its rounding error."""

from typing import NamedTuple

import numpy as np

from ..checks import EPSILON, Floats
from .loss import Loss, Point
from .success import is_gap_closed, is_lost_in_rounding, lower_quartile


class Sensitivity(NamedTuple):
    point: Point
    change: Floats  # in each slope, for each unit of relative change in the shares
    rounding: Floats  # the error of each slope

    def allowance(self, tolerance: float) -> Floats:
        return tolerance * self.change + self.rounding

    def closes_gap(self, point: Point, tolerance: float) -> bool:
        allowance = self.allowance(tolerance)
        return point.is_finite and is_gap_closed(point.shares, point.slopes, allowance)

    def holds_at(self, point: Point) -> bool:
        """Is this point so near that there is no need to measure again?"""
        return bool(np.all(np.abs(point.slopes - self.point.slopes) <= self.allowance(1e-3)))


def measure(
    loss: Loss, point: Point, size: float, samples: int, least: Floats | float = 0.0
) -> Sensitivity:
    """Central differences: the first gives the sensitivity, and the second the rounding error.

    Each share changes by up to `size` times itself, or times `least` if that is more.
    The rounding error of the value is left in `loss.noise`.
    """
    centre, patterns = point, loss.patterns[:samples]
    if np.any(least):  # make room on both sides of a share at 0
        centre = loss.at(normalised(point.shares + 2 * size * least))
    scale = size * np.maximum(point.shares, least)
    ahead = [loss.at(normalised(centre.shares + scale * pattern)) for pattern in patterns]
    behind = [loss.at(normalised(centre.shares - scale * pattern)) for pattern in patterns]
    forward = np.array([near.gradient for near in ahead]) - centre.gradient
    backward = np.array([near.gradient for near in behind]) - centre.gradient
    noise = max(abs(a.value + b.value - 2 * centre.value) for a, b in zip(ahead, behind))
    change = per_slope(point.shares, forward - backward) / (2 * size)
    rounding = 2 * per_slope(point.shares, forward + backward) + 2 * EPSILON * abs(point.gradient)
    loss.noise = 4 * noise if np.isfinite(noise) else 0.0
    return Sensitivity(point, change, rounding)


def is_swamped(loss: Loss, point: Point, sensitivity: Sensitivity) -> bool:
    """Is the rounding error large, compared with how much the slopes vary further away?"""
    pattern = loss.patterns[0]
    scale = point.shares + natural_scales(loss, point) / len(point.shares)
    far = [loss.at(normalised(point.shares + scale * (1 + side))) for side in (pattern, -pattern)]
    changes = np.array([end.gradient - point.gradient for end in far])
    variation, errors = per_slope(point.shares, changes), sensitivity.rounding
    common = np.min(np.abs(changes).max(axis=0) - 1e3 * errors)
    if variation.max() < 10 * EPSILON * common:
        return True  # what the slopes have in common has rounded away their differences
    is_corner, is_exact = point.shares.max() == 1, point.value == 0 and not point.gradient.any()
    if point.shares @ sensitivity.change == 0 and not (is_corner or is_exact):
        errors = errors + _first_jump(loss, point, far[0])
    return is_lost_in_rounding(point.shares, point.slopes, errors, variation)


def error_along(loss: Loss, here: Point, there: Point) -> float:
    """How far `here` is from the minimum on the line through `there`, or 0 if the line is level.

    The rounding errors of a steep term point across its valley, so the slope along the valley is
    far more exact than the slope of any one share.
    """
    line = there.shares - here.shares
    first, last = here.slopes @ line, there.slopes @ line
    nearby = [loss.at(here.shares * (1 + 1e-15 * pattern)) for pattern in loss.patterns]
    spread = np.ptp([first] + [near.slopes @ line for near in nearby])
    rounding = spread + EPSILON * np.abs(here.gradient) @ np.abs(line)
    downhill = max(-first, min(first, last))  # a rise from both ends means two separate minima
    if downhill <= 4 * rounding:
        return 0
    return float(np.abs(line).max() * min(1, downhill / abs(last - first)))


def _first_jump(loss: Loss, point: Point, far: Point) -> float:
    """Very coarse rounding makes a gradient constant nearby. Find its first step by bisection."""
    near, in_use = point, point.shares > 1e-6 * point.shares.max()
    for _ in range(30):
        middle = loss.at((near.shares + far.shares) / 2)
        is_same = np.ptp((middle.gradient - point.gradient)[in_use]) == 0
        near, far = (middle, far) if is_same else (near, middle)
    return np.ptp((far.gradient - point.gradient)[in_use])


def per_slope(shares: Floats, changes: Floats) -> Floats:
    """The size of some changes in the gradient, leaving out what all its entries have in common."""
    major = np.flatnonzero(shares > 1e-3 * shares.max())
    steadiest = major[np.abs(changes[:, major]).max(axis=0).argmin()]
    sizes = np.abs(changes - changes[:, steadiest, None]).max(axis=0)
    # A few random changes can miss a slope by chance, so none counts as less than most do.
    return np.maximum(sizes, lower_quartile(sizes[major]))


def natural_scales(loss: Loss, point: Point) -> Floats:
    """How much of each share has an ordinary effect: 1, or about 1e-12 for a column times 1e12."""
    return 1 / _outliers(_response(loss, point, np.ones(len(point.shares))))


def stiffness(loss: Loss, point: Point) -> Floats:
    """Each second derivative in units of an ordinary one: 1, or 1e24 for a column times 1e12."""
    scales = natural_scales(loss, point)
    return scales if scales.min() == 1 else _outliers(_response(loss, point, scales) / scales)


def _response(loss: Loss, point: Point, scales: Floats) -> Floats:
    """How much each slope changes when every share grows a little, in proportion to its scale."""
    growth = 1e-6 * scales * (2 + loss.patterns[0]) / len(scales)
    near = loss.at(normalised(point.shares + growth))
    return per_slope(point.shares, (near.gradient - point.gradient)[None])


def _outliers(sizes: Floats) -> Floats:
    """The sizes divided by a typical one, where that is well above 1, and elsewhere 1."""
    ratios = sizes / lower_quartile(sizes)
    return np.where((ratios > 100) & (ratios < np.inf), ratios, 1)


def normalised(shares: Floats) -> Floats:
    return shares / shares.sum()
