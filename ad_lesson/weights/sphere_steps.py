"""Quasi-Newton steps on the sphere itself: the shares are y², for a point y at distance 1.

There are no angles, so no share comes before another. Time and memory per step are O(n).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .curvature import Curvature
from .loss import Loss, Point

SMALLEST_Y = 1e-15  # a coordinate at exactly 0 would have no gradient, and could never grow


class Place(NamedTuple):
    y: Floats
    gradient: Floats  # by y
    point: Point


def sphere_steps(loss: Loss, start: Point) -> Iterator[Point]:
    """Ever better points, until no step downhill can be found."""
    here = _place(loss, np.sqrt(start.shares))
    n = len(here.y)
    memory = Curvature(n, capacity=min(max(50_000 // n, 8), 100))
    bend = np.full(n, here.point.gap)
    while here.point.is_usable:
        # The curvature by y has two sources: the loss bends, and so does the square.
        guess = 4 * bend * here.point.shares + 2 * np.abs(here.point.slopes)
        there = _line_search(loss, here, -memory.divide(here.gradient, guess))
        if there is not None:
            memory.remember(there.y - here.y, there.gradient - here.gradient)
            bend = _estimate_bend(here.point, there.point, bend)
            here = there
            yield here.point
        elif memory.count:
            memory.forget()
        else:
            return


def _place(loss: Loss, y: Floats) -> Place:
    y = np.copysign(np.maximum(np.abs(y) / np.linalg.norm(y), SMALLEST_Y), y)
    point = loss.at(y * y)
    return Place(y, 2 * y * point.slopes, point)


def _line_search(loss: Loss, here: Place, direction: Floats) -> Place | None:
    """Lengthen the step while the ground stays steep, and shorten it while it overshoots."""
    first_slope = direction @ here.gradient
    if not first_slope < 0:
        return None
    length, found, overshot = min(1, 1 / np.linalg.norm(direction)), None, False
    for _ in range(30):
        there = _place(loss, here.y + length * direction)
        slope = direction @ there.gradient
        fell = there.point.value < here.point.value + 1e-4 * length * first_slope
        levelled = loss.is_no_worse(there.point, here.point) and abs(slope) < -0.9 * first_slope
        if there.point.is_usable and (fell or levelled):
            found = there
            if overshot or slope > 0.9 * first_slope:
                break
            length *= 4
        elif found is not None:
            break
        else:
            overshot = True
            length *= np.clip(first_slope / (first_slope - slope), 0.1, 0.5) if slope > 0 else 0.3
    return found


def _estimate_bend(old: Point, new: Point, bend: Floats) -> Floats:
    """The loss's second derivative by each share, modelled as a constant over shareᵖ.

    p is 0 for least squares, 1 for an entropy and 2 for a logarithm. The last step tells which.
    """
    step, change = new.shares - old.shares, new.slopes - old.slopes
    product = step @ change
    if not product > 0:
        return bend
    middle = (old.shares + new.shares) / 2
    free = middle / (middle + np.abs(new.slopes) / (2 * bend))  # near 0 for a share held at 0
    fits = []
    for power, scale in enumerate([np.ones(len(step)), middle, middle**2]):
        weight = scale * free
        spread = weight @ (change - weight @ change / weight.sum()) ** 2
        fits.append((spread * np.sum(step**2 / scale), spread, power))
    _, spread, power = min(fits)
    return spread / product / new.shares**power if spread > 0 else bend
